//! Serves a report folder so that nothing in it but the page can run, and nothing outside it can be read.

use std::path::{Path, PathBuf};

use axum::body::Body;
use axum::extract::Request;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use tower_http::services::ServeFile;

use crate::publish::INDEX;

/// Answers with the report's file at `path`, which is already percent-decoded. The empty path is the page.
pub async fn respond(folder: &Path, path: &str, request: Request) -> Response {
    let path = if path.is_empty() { INDEX } else { path };
    let mut response = file_in(folder, path, request).await;
    let headers = response.headers_mut();
    let content_type = headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    // Browsers' own players and PDF viewers do not start in a sandbox.
    let needs_viewer = content_type.starts_with("video/") || content_type == "application/pdf";
    if matches!(content_type, "text/plain" | "text/markdown") {
        headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("text/plain; charset=utf-8"));
    }
    if path != INDEX && !needs_viewer {
        headers.insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static("sandbox"));
    }
    response
}

/// Any visible file below `folder`, with ranges and revalidation.
pub async fn file_in(folder: &Path, path: &str, request: Request) -> Response {
    let Some(file) = locate(folder, path) else { return (StatusCode::NOT_FOUND, "No such file.\n").into_response() };
    let Ok(response) = ServeFile::new(file).try_call(request).await else {
        return (StatusCode::INTERNAL_SERVER_ERROR, "Cannot read the file.\n").into_response();
    };
    let headers = [
        ("x-content-type-options", "nosniff"),
        ("cross-origin-resource-policy", "same-origin"),
        // The next run replaces the files under the same names.
        ("cache-control", "no-cache"),
    ];
    (headers, response.map(Body::new)).into_response()
}

/// Links are resolved first, since a downloaded artifact may hold some that lead out.
fn locate(folder: &Path, path: &str) -> Option<PathBuf> {
    let is_plain = |name: &str| !name.is_empty() && !name.starts_with('.') && !name.contains(['\\', ':']);
    if !path.split('/').all(is_plain) {
        return None;
    }
    let folder = folder.canonicalize().ok()?;
    folder.join(path).canonicalize().ok().filter(|file| file.starts_with(&folder) && file.is_file())
}
