//! Errors as answers.

use anyhow::Result;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use crate::error::{Usage, notice};

pub struct Failure(pub StatusCode, pub String);

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        if error.is::<Usage>() {
            return Self(StatusCode::UNPROCESSABLE_ENTITY, format!("{error:#}"));
        }
        // The cause names this machine's files, so it is for the log alone.
        notice(format_args!("{error:#}"));
        Self(StatusCode::INTERNAL_SERVER_ERROR, "the server could not do that; its log says why".into())
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.0, self.1 + "\n").into_response()
    }
}

/// Does work on files away from the threads that answer requests.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Failure> + Send + 'static,
) -> Result<T, Failure> {
    tokio::task::spawn_blocking(work).await.map_err(anyhow::Error::from)?
}
