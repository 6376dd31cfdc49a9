//! Keeps a server that listens on loopback to this machine's own pages.

use axum::extract::Request;
use axum::http::uri::Authority;
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use crate::client::is_loopback;

/// Middleware. Any web site can point a name of its own at 127.0.0.1, so other names are refused.
pub async fn only_local_names(request: Request, next: Next) -> Response {
    let host = request.headers().get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    if host.is_some_and(|host| is_loopback(host.host())) {
        next.run(request).await
    } else {
        (StatusCode::FORBIDDEN, "This server answers only to localhost.\n").into_response()
    }
}
