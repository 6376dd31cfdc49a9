//! The server of `runform open`: one report folder, on loopback.

use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;

use anyhow::{Context, Result};
use axum::Router;
use axum::extract::{Path, Request};
use axum::middleware::from_fn;
use axum::routing::get;

use super::{loopback, report_files, trace_viewer};

/// Next to that of Playwright's report. A steady port keeps bookmarks and the chosen theme.
const USUAL_PORT: u16 = 9324;

/// On `port`, or else on the usual one, or else on any.
pub fn listen(port: Option<u16>) -> Result<TcpListener> {
    let bind =
        |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port)).with_context(|| format!("cannot listen on port {port}"));
    port.map_or_else(|| bind(USUAL_PORT).or_else(|_| bind(0)), bind)
}

/// Serves until Ctrl-C.
pub fn serve(listener: TcpListener, folder: PathBuf, trace_viewer: Option<PathBuf>) -> Result<()> {
    let files = get(move |path: Option<Path<String>>, request: Request| async move {
        report_files::respond(&folder, path.as_ref().map_or("", |path| path), request).await
    });
    let mut router = Router::new().route("/", files.clone()).route("/{*path}", files);
    if let Some(viewer) = trace_viewer {
        router = trace_viewer::add_to(router, viewer);
    }
    let router = router.layer(from_fn(loopback::only_local_names));
    listener.set_nonblocking(true)?;
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        tokio::select! {
            served = axum::serve(tokio::net::TcpListener::from_std(listener)?, router) => served,
            interrupted = tokio::signal::ctrl_c() => interrupted,
        }
    })?;
    Ok(())
}
