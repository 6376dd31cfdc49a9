//! Decoding on a second thread, for when there are fewer inputs than cores.

use std::sync::mpsc;

use anyhow::{Result, anyhow};

use super::{Files, Sink};
use crate::model::{Content, Event, Step};

/// Waking the other thread for each event would cost much of the gain.
const HANDED_OVER_BYTES: usize = 256 << 10;

/// Runs `decode` on a thread of its own, and gives its events to `sink` on this one, with `files`.
pub fn decode_ahead(
    decode: impl FnOnce(&mut Sink) -> Result<()> + Send,
    files: &mut dyn Files,
    sink: &mut Sink,
) -> Result<()> {
    let (sender, receiver) = mpsc::sync_channel(2);
    std::thread::scope(|scope| {
        let decoding = scope.spawn(move || {
            let hand_over = |events: Vec<Event>| sender.send(events).map_err(|_| anyhow!("stopped"));
            let (mut events, mut bytes) = (Vec::new(), 0);
            let decoded = decode(&mut |event, _| {
                bytes += size_in_memory(&event);
                events.push(event);
                if bytes >= HANDED_OVER_BYTES {
                    bytes = 0;
                    hand_over(std::mem::take(&mut events))?;
                }
                Ok(())
            });
            decoded.and(hand_over(events))
        });
        let taken = receiver.into_iter().flatten().try_for_each(|event| sink(event, files));
        taken.and(decoding.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// Roughly. Events other than attempts are rare, and go at once.
fn size_in_memory(event: &Event) -> usize {
    let Event::Attempt(attempt) = event else { return HANDED_OVER_BYTES };
    let inline = attempt.attachments.iter().map(|attachment| match &attachment.content {
        Content::Inline(bytes) => bytes.len(),
        Content::Path(_) => 0,
    });
    let output = attempt.detail.output.iter().map(|output| output.text.len());
    let errors = attempt.detail.errors.iter().map(|error| error.message.len());
    inline.chain(output).chain(errors).sum::<usize>() + attempt.detail.steps.capacity() * size_of::<Step>()
}
