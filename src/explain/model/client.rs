//! One call of a provider, and what its failure means.

use std::io::Read;
use std::net::IpAddr;
use std::time::Duration;

use anyhow::{Context, Result};
use reqwest::blocking::Response;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use serde_json::Value;

use super::api::{Answer, error_message};
use super::provider::Provider;
use crate::text;

const RESPONSE_LIMIT: u64 = 4 << 20;

pub struct Client {
    pub provider: Provider,
    http: reqwest::blocking::Client,
}

pub struct Fault {
    /// It may quote the server, and so is still to be masked.
    pub why: String,
    pub kind: FaultKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FaultKind {
    /// Worth another try, after the time that the server names.
    Busy(Option<Duration>),
    /// The server may still be working on it, and charging for it.
    Silent,
    /// Only this request is refused.
    Request,
    /// Every request would be: the key, the money, the address or the model is wrong.
    Account,
}

impl Client {
    pub fn new(provider: Provider) -> Result<Self> {
        let mut headers = HeaderMap::new();
        for (name, value) in provider.api.headers(&provider) {
            let mut value = HeaderValue::try_from(value).context("`apiKey` or `apiVersion` has a line break")?;
            value.set_sensitive(true);
            headers.insert(HeaderName::try_from(name).context("`keyHeader` is no name of a header")?, value);
        }
        // A redirect would take the key and the test's data to an address that the user has not named.
        let mut builder = reqwest::blocking::Client::builder()
            .default_headers(headers)
            .redirect(reqwest::redirect::Policy::none())
            .user_agent(concat!("runform/", env!("CARGO_PKG_VERSION")));
        let host = provider.url.host_str().unwrap_or_default().trim_matches(['[', ']']);
        if host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback()) {
            builder = builder.no_proxy();
        }
        if provider.url.scheme() == "http" {
            // Slim containers have no certificates, and plain HTTP needs none.
            builder = builder.tls_certs_only([]);
        }
        Ok(Self { http: builder.build().context("cannot set up a connection to the model")?, provider })
    }

    pub fn call(&self, request: &Value) -> Result<Answer, Fault> {
        let Provider { url, timeout, api, .. } = &self.provider;
        let started = std::time::Instant::now();
        let cut_off = |error: anyhow::Error| {
            if started.elapsed() >= *timeout {
                let why = format!("it did not answer within {} (timeout)", text::duration(timeout.as_millis() as u64));
                Fault { why, kind: FaultKind::Silent }
            } else {
                Fault { why: format!("the connection failed: {}", error.root_cause()), kind: FaultKind::Busy(None) }
            }
        };
        let sent = self.http.post(url.clone()).timeout(*timeout).json(request).send();
        let mut response = sent.map_err(|error| cut_off(error.without_url().into()))?;
        let mut body = Vec::new();
        (&mut response).take(RESPONSE_LIMIT).read_to_end(&mut body).map_err(|error| cut_off(error.into()))?;
        let body = serde_json::from_slice(&body).unwrap_or_default();
        if response.status().is_success() { Ok(api.answer(&body)) } else { Err(refusal(&response, &body)) }
    }
}

fn refusal(response: &Response, body: &Value) -> Fault {
    let status = response.status().as_u16();
    let is_out_of_money = [&body["error"]["code"], &body["error"]["type"]].contains(&&"insufficient_quota".into());
    let forbids_retry = response.headers().get("x-should-retry").is_some_and(|value| value == "false");
    let kind = match status {
        300..=399 | 401..=405 => FaultKind::Account,
        _ if is_out_of_money => FaultKind::Account,
        408 | 409 | 429 | 500.. if !forbids_retry => FaultKind::Busy(retry_after(response.headers())),
        _ => FaultKind::Request,
    };
    let said = match status {
        // Servers quote a part of the key that they turn down, which no mask would find.
        401 => Some("the key was not accepted"),
        _ => error_message(body),
    };
    Fault {
        why: format!("the server answered {status}{}", said.map_or(String::new(), |said| format!(": {said}"))),
        kind,
    }
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let number = |name: &str| header(name)?.trim().parse::<f64>().ok();
    let until_date = || {
        let date = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(header("retry-after")?).ok()?;
        Some((date.as_millisecond() - jiff::Timestamp::now().as_millisecond()) as f64 / 1000.0)
    };
    let seconds =
        number("retry-after-ms").map(|millis| millis / 1000.0).or(number("retry-after")).or_else(until_date)?;
    Duration::try_from_secs_f64(seconds.max(0.0)).ok()
}
