//! What the real suite in `tests/e2e/causes.test.mjs` cannot raise: other browsers, and errors with no source.

use super::*;
use crate::model::Location;
use crate::status::headline;

fn id(message: &str, line: Option<u32>) -> Key {
    let location = line.map(|line| Location { file: "api.ts".into(), line, column: 1 });
    let error = TestError { message: message.into(), location, ..TestError::default() };
    of(&error, None, &Detail::default(), &headline(message)).id
}

#[test]
fn every_browser_finds_the_same_server_down() {
    let log = "\nCall log:\n  - navigating to \"http://localhost:3000/a\", waiting until \"load\"\n";
    let chromium = id("Error: page.goto: net::ERR_CONNECTION_REFUSED at http://127.0.0.1:41873/b", Some(1));
    assert_eq!(id(&format!("Error: page.goto: NS_ERROR_CONNECTION_REFUSED{log}"), Some(2)), chromium);
    assert_eq!(id(&format!("Error: page.goto: Could not connect to the server.{log}"), Some(3)), chromium);
    assert_ne!(id("Error: page.goto: net::ERR_CONNECTION_REFUSED at http://pay.example.test/", Some(1)), chromium);
    assert_ne!(id("Error: connect ECONNREFUSED 127.0.0.1:5432", Some(1)), chromium, "a database");
}

#[test]
fn what_varies_is_set_aside() {
    let first = "Error: order 6f1c2a9e-abcd-4e11-9f00-aa12 of ann@example.test \"Ann\" expired on Mon Sep 21 2026 09:05:01, see /tmp/a/x.log";
    let second =
        "Error: order 77 of bob@example.test \"Bob Lee\" expired on Tue Oct 6 2026 11:00:59, see C:\\Temp\\y.log";
    assert_eq!(id(first, Some(4)), id(second, Some(4)));
    assert_ne!(id(first, Some(4)), id(first, Some(9)), "another place");
    assert_ne!(id(first, Some(4)), id("Error: order 77 was refused", Some(4)), "other words");
}

#[test]
fn without_a_place_the_words_decide() {
    let missing = |name: &str| id(&format!("TypeError: Cannot read properties of undefined (reading '{name}')"), None);
    assert_ne!(missing("sku"), missing("total"));
    let exited = |code: u32| id(&format!("Error: worker process exited unexpectedly (code={code}, signal=null)"), None);
    assert_eq!(exited(1), exited(134));
}
