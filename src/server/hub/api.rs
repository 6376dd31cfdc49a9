//! What shards call: lines of a stream, and the attachments that those name.

use std::io::{Seek, Write};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use axum::body::{Body, HttpBody};
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::routing::{post, put};
use axum::{Json, Router};
use bytesize::ByteSize;
use http_body_util::BodyExt;
use tokio::sync::Semaphore;

use super::Hub;
use super::failure::{Failure, blocking};
use crate::client::{ATTACHMENT_LIMIT, Position, Receipt};
use crate::model::Key;
use crate::record::{BATCH_LIMIT, Batch};

const STALLED_AFTER: Duration = Duration::from_secs(30);

/// The bytes of lines that may be in memory at once. Further senders wait their turn.
static MEMORY: Semaphore = Semaphore::const_new(2 * BATCH_LIMIT as usize);

pub fn routes(hub: Arc<Hub>) -> Router {
    Router::new()
        .route("/api/v1/runs/{run}/streams/{stream}", post(lines))
        .route("/api/v1/runs/{run}/streams/{stream}/attachments/{name}", put(attachment))
        .with_state(hub)
}

async fn lines(
    State(hub): State<Arc<Hub>>,
    Path((run, stream)): Path<(Key, Key)>,
    Query(Position { offset, close }): Query<Position>,
    body: Body,
) -> Result<Json<Receipt>, Failure> {
    let size = size_within(&body, BATCH_LIMIT)?;
    let turn = MEMORY.acquire_many(size as u32).await.context("the server is stopping")?;
    let mut bytes = Vec::with_capacity(size as usize);
    receive(body, &mut bytes).await?;
    blocking(move || {
        let (_turn, batch) = (turn, Batch::read(&bytes)?);
        hub.joining.with_inbox(run, |inbox| {
            inbox.append(stream, offset, batch)?;
            if close {
                inbox.close(stream, offset + size)?;
            }
            let Some(own) = inbox.streams.get_mut(&stream) else { return Ok(Json(Receipt::default())) };
            own.wanted.retain(|name, _| hub.store.attachments.find(name).is_none());
            Ok(Json(Receipt { length: own.length, closed: own.closed, wanted: own.wanted.keys().cloned().collect() }))
        })
    })
    .await
}

/// The name only picks among those that the stream's lines asked for. The file is named by its own hash.
async fn attachment(
    State(hub): State<Arc<Hub>>,
    Path((run, stream, name)): Path<(Key, Key, String)>,
    body: Body,
) -> Result<(), Failure> {
    size_within(&body, ATTACHMENT_LIMIT)?;
    let mut spool = tempfile::tempfile_in(hub.joining.folder()).context("cannot write a temporary file")?;
    receive(body, &mut spool).await?;
    blocking(move || {
        let wanted = hub.joining.with_inbox(run, |inbox| {
            Ok(inbox.streams.get(&stream).and_then(|stream| stream.wanted.get(&name)).cloned())
        })?;
        let refusal = |why: &str| Failure(StatusCode::UNPROCESSABLE_ENTITY, why.into());
        let attachments = &hub.store.attachments;
        let Some(content_type) = wanted else {
            return attachments.find(&name).map(drop).ok_or_else(|| refusal("the stream names no such attachment"));
        };
        let (stored, _) = attachments.add(&content_type, |out| {
            spool.rewind()?;
            Ok(std::io::copy(&mut spool, out).map(drop)?)
        })?;
        if stored == name {
            Ok(())
        } else {
            Err(refusal("the attachment's content does not have the hash in its name"))
        }
    })
    .await
}

/// Known before anything is read.
fn size_within(body: &Body, limit: u64) -> Result<u64, Failure> {
    match body.size_hint().exact() {
        Some(size) if size <= limit => Ok(size),
        Some(_) => Err(Failure(StatusCode::PAYLOAD_TOO_LARGE, format!("the limit is {}", ByteSize(limit)))),
        None => Err(Failure(StatusCode::LENGTH_REQUIRED, "the request must have a Content-Length".into())),
    }
}

async fn receive(mut body: Body, out: &mut (impl Write + Send)) -> Result<(), Failure> {
    let broke_off = || Failure(StatusCode::REQUEST_TIMEOUT, "the request broke off".into());
    while let Some(frame) = tokio::time::timeout(STALLED_AFTER, body.frame()).await.map_err(|_| broke_off())? {
        if let Some(data) = frame.map_err(|_| broke_off())?.data_ref() {
            out.write_all(data).context("cannot write a temporary file")?;
        }
    }
    Ok(())
}
