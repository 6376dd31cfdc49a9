//! Who may read and write.

use std::net::SocketAddr;

use anyhow::{Result, ensure};
use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::{Next, from_fn, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};

use crate::client::{self, TOKEN_VARIABLE};
use crate::error::Usage;
use crate::server::loopback;

const SHORTEST_TOKEN: usize = 16;

pub enum Access {
    ThisMachine,
    /// Whoever has the token with this hash. Hashes compare in constant time.
    Token(blake3::Hash),
}

impl Access {
    pub fn for_address(address: SocketAddr) -> Result<Self> {
        let Some(token) = client::token() else {
            let advice = format!("set {TOKEN_VARIABLE} to one of at least {SHORTEST_TOKEN} characters");
            ensure!(
                address.ip().is_loopback(),
                Usage(format!("listening on {} needs a token; {advice}", address.ip()))
            );
            return Ok(Self::ThisMachine);
        };
        ensure!(
            token.len() >= SHORTEST_TOKEN && token.bytes().all(|byte| byte.is_ascii_graphic()),
            Usage(format!("{TOKEN_VARIABLE} must be at least {SHORTEST_TOKEN} ASCII characters, without spaces"))
        );
        Ok(Self::Token(blake3::hash(token.as_bytes())))
    }

    pub fn guard(self, router: Router) -> Router {
        let router = match self {
            Self::ThisMachine => router.layer(from_fn(loopback::only_local_names)),
            Self::Token(hash) => router.layer(from_fn_with_state(hash, only_with_token)),
        };
        router.layer(from_fn(only_own_origin))
    }
}

/// Shards send the token as a bearer; browsers ask for it as a password, which serves for reading only.
async fn only_with_token(State(hash): State<blake3::Hash>, request: Request, next: Next) -> Response {
    let credentials = request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
    let token = credentials.and_then(|credentials| credentials.split_once(' ')).and_then(|(scheme, value)| {
        if scheme.eq_ignore_ascii_case("bearer") {
            return Some(value.to_owned());
        }
        let pair =
            BASE64_STANDARD.decode(value).ok().filter(|_| scheme.eq_ignore_ascii_case("basic") && reads(&request));
        Some(String::from_utf8(pair?).ok()?.split_once(':')?.1.to_owned())
    });
    if token.is_some_and(|token| blake3::hash(token.trim().as_bytes()) == hash) {
        return next.run(request).await;
    }
    let advice = format!("the token is missing or wrong; it is read from {TOKEN_VARIABLE}, or a browser's password\n");
    (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, r#"Basic realm="Runform""#)], advice).into_response()
}

/// Another site's page may link here, and no more. No page writes, not even our own.
async fn only_own_origin(request: Request, next: Next) -> Response {
    if !is_own_or_link(&request) {
        return (StatusCode::FORBIDDEN, "this server does not answer other sites' pages\n").into_response();
    }
    let mut response = next.run(request).await;
    // Browsers do not say where a request is from if it goes over plain HTTP to another machine.
    for (name, value) in [
        ("cross-origin-resource-policy", "same-origin"),
        ("x-frame-options", "SAMEORIGIN"),
        ("x-content-type-options", "nosniff"),
        ("referrer-policy", "no-referrer"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

fn is_own_or_link(request: &Request) -> bool {
    let said = |name: &str| request.headers().get(name).map(HeaderValue::as_bytes);
    if !reads(request) {
        return said("origin").is_none();
    }
    matches!(said("sec-fetch-site"), None | Some(b"same-origin" | b"none"))
        || said("sec-fetch-dest") == Some(b"document")
}

fn reads(request: &Request) -> bool {
    matches!(*request.method(), Method::GET | Method::HEAD)
}
