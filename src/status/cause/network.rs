//! A server that cannot be reached is one cause, whichever call found that out.

use itertools::Itertools;

use super::{cause, wording};
use crate::model::{Cause, TestError};
use crate::status::evidence::Evidence;

/// What went wrong, and how Chromium, Node, Firefox and WebKit say so.
const FAULTS: [(&str, &[&str]); 5] = [
    (
        "connection refused",
        &["ERR_CONNECTION_REFUSED", "ECONNREFUSED", "NS_ERROR_CONNECTION_REFUSED", ": Could not connect to"],
    ),
    ("unknown host", &["ERR_NAME_NOT_RESOLVED", "ENOTFOUND", "EAI_AGAIN", "NS_ERROR_UNKNOWN_HOST"]),
    (
        "connection lost",
        &[
            "ERR_CONNECTION_RESET",
            "ERR_CONNECTION_CLOSED",
            "ERR_EMPTY_RESPONSE",
            "ECONNRESET",
            "socket hang up",
            "NS_ERROR_NET_RESET",
        ],
    ),
    (
        "no answer",
        &[
            "ERR_CONNECTION_TIMED_OUT",
            "ERR_ADDRESS_UNREACHABLE",
            "ERR_INTERNET_DISCONNECTED",
            "ETIMEDOUT",
            "EHOSTUNREACH",
            "ENETUNREACH",
        ],
    ),
    ("bad certificate", &["net::ERR_CERT_", "SSL_ERROR_", "self-signed certificate", "certificate has expired"]),
];

pub fn cause_of(error: &TestError, evidence: &Evidence) -> Option<Cause> {
    // Node's `fetch` tells the fault only in the error's own cause.
    let of_fetch = error.cause.as_deref().filter(|_| evidence.statement() == "fetch failed");
    let statement = of_fetch.map_or(evidence.statement(), |cause| &cause.message);
    let (fault, _) = FAULTS.iter().find(|(_, spellings)| spellings.iter().any(|words| statement.contains(words)))?;
    // With no web address, it may be a database or any other service beside the one under test.
    let address = match of_fetch {
        Some(_) => statement.split_whitespace().next_back()?,
        None => pattern!(r#"(?:https?|wss?)://(?:[^\s/@"]*@)?([^\s/?#"',]+)"#)
            .captures(evidence.message())?
            .get(1)?
            .as_str(),
    };
    let host =
        address.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(address, |(host, _)| host);
    let host = match host.trim_matches(['[', ']']) {
        "127.0.0.1" | "::1" | "0.0.0.0" => "localhost".into(),
        host => host.to_lowercase().split('.').map(wording::without_ids).join("."),
    };
    Some(cause([fault, &host], None, &format!("Cannot reach {address}: {fault}")))
}
