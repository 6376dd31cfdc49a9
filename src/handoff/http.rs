//! Requests whose addresses and tokens are secrets, so that no error quotes them.

use std::time::Duration;

use anyhow::{Result, anyhow};
use reqwest::StatusCode;
use reqwest::blocking::{Client, RequestBuilder, Response};

const RETRIES: usize = 2;
const LONGEST_WAIT: u64 = 10;

/// It follows no redirect, which would carry the message somewhere that nobody chose.
pub fn client() -> Result<Client> {
    let builder = Client::builder()
        .user_agent(concat!("runform/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(Duration::from_secs(5))
        .timeout(Duration::from_secs(20));
    Ok(builder.build()?)
}

/// Tries again only after an answer that says nothing was done, so that nothing is posted twice.
pub fn send(request: RequestBuilder) -> Result<Response> {
    let once = |request: RequestBuilder| {
        request.send().map_err(|error| anyhow!("{}", anyhow::Error::new(error.without_url()).root_cause()))
    };
    for copy in std::iter::from_fn(|| request.try_clone()).take(RETRIES) {
        let response = once(copy)?;
        let is_busy = [StatusCode::TOO_MANY_REQUESTS, StatusCode::SERVICE_UNAVAILABLE].contains(&response.status());
        let asked = response.headers().get("retry-after").and_then(|wait| wait.to_str().ok()?.parse().ok());
        match asked.unwrap_or(1) {
            seconds @ ..=LONGEST_WAIT if is_busy => std::thread::sleep(Duration::from_secs(seconds)),
            _ => return Ok(response),
        }
    }
    once(request)
}
