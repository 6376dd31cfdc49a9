//! Serves the trace viewer that comes with the user's own Playwright.

use std::path::{Path, PathBuf};

use axum::Router;
use axum::extract::{self, Request};
use axum::http::HeaderValue;
use axum::middleware::map_response;
use axum::response::Response;
use axum::routing::get;

use super::report_files;

/// Each depends on the next. pnpm shows a project only those that it names itself.
const PACKAGES: [&str; 3] = ["@playwright/test", "playwright", "playwright-core"];

/// The viewer's folder in the Playwright that Node would load from `project`.
pub fn find(project: &Path) -> Option<PathBuf> {
    let installed = |from: &Path, package: &str| {
        from.ancestors().find_map(|folder| folder.join("node_modules").join(package).canonicalize().ok())
    };
    let core = PACKAGES.iter().fold(project.to_owned(), |from, package| installed(&from, package).unwrap_or(from));
    let places = ["lib/vite/traceViewer", "lib/webpack/traceViewer"].map(|place| core.join(place));
    places.into_iter().find(|folder| folder.join("index.html").is_file())
}

/// Adds the viewer to `reports`, whose pages learn of it from a header that their script can read.
pub fn add_to(reports: Router, viewer: PathBuf) -> Router {
    let announce = async |mut response: Response| {
        let announcement = HeaderValue::from_static(r#"trace-viewer;desc="/trace-viewer/index.html""#);
        response.headers_mut().insert("server-timing", announcement);
        response
    };
    let serve = move |extract::Path(path): extract::Path<String>, request: Request| async move {
        report_files::file_in(&viewer, &path, request).await
    };
    reports.layer(map_response(announce)).route("/trace-viewer/{*path}", get(serve))
}
