//! Has the model write one report after another.

use std::time::Duration;

use serde_json::Value;

use super::api::Answer;
use super::client::{Client, Fault, FaultKind};
use super::prompt::Prompt;
use super::queue::{Job, Queue};
use crate::explain::built_in::Subject;
use crate::explain::format::Format;
use crate::explain::reply;
use crate::explain::shelf::{Reply, Written};
use crate::mask::{MASK, Masker};
use crate::store::Attachments;
use crate::text;

/// Before each retry, unless the server names a time.
const PAUSES: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(2)];

/// Shared by all threads.
pub struct Worker {
    pub client: Client,
    pub queue: Queue,
    pub format: Format,
    pub masker: Masker,
    pub attachments: Attachments,
}

impl Worker {
    pub fn write(&self, Job { test, detail }: &Job) -> Written {
        let provider = &self.client.provider;
        let subject = Subject::new(test, detail, None, &self.attachments);
        let screenshots = subject.screenshots.clone();
        let mut prompt = Prompt::new(subject, &self.format, provider);
        // The record was masked when it was stored. The format was not, and more secrets may be known by now.
        (prompt.instructions, prompt.record) = (self.masked(prompt.instructions), self.masked(prompt.record));

        let unanswered = |why| Answer { model: None, tokens: None, text: Err(why) };
        let answer = self.call(&provider.api.request(provider, &prompt)).unwrap_or_else(unanswered);
        let reply = answer.text.map_err(|why| self.masked_line(why)).and_then(|text| {
            let reply = Reply { text: self.masked(text), screenshots: prompt.screenshots };
            reply::tame(&reply, test, &screenshots).map(|_| reply)
        });
        let model = answer.model.filter(|name| !name.is_empty()).unwrap_or_else(|| provider.model.clone());
        Written { model: self.masked_line(model), tokens: answer.tokens, reply }
    }

    fn call(&self, request: &Value) -> Result<Answer, String> {
        let mut pauses = PAUSES.into_iter();
        loop {
            let Fault { why, kind } = match self.client.call(request) {
                Ok(answer) => {
                    self.queue.answered();
                    return Ok(answer);
                }
                Err(fault) => Fault { why: self.masked_line(fault.why), ..fault },
            };
            match kind {
                FaultKind::Busy(Some(asked)) if asked > self.client.provider.max_wait => {
                    let pause = text::duration(asked.as_millis() as u64);
                    let why = format!("{why}; it asks for a pause of {pause}, which is over maxWait");
                    self.queue.halt(&why);
                    return Err(why);
                }
                FaultKind::Busy(asked)
                    if pauses.next().is_some_and(|usual| self.queue.retry_after(asked.unwrap_or(usual))) =>
                {
                    continue;
                }
                FaultKind::Busy(asked) => {
                    self.queue.pause(asked.unwrap_or_default());
                    self.queue.unanswered(&why);
                }
                FaultKind::Silent => self.queue.unanswered(&why),
                FaultKind::Account => self.queue.halt(&why),
                FaultKind::Request => {}
            }
            return Err(why);
        }
    }

    fn masked(&self, mut text: String) -> String {
        // Local servers are given keys such as `x` or `none`, which are no secrets.
        if let Some(key) = self.client.provider.key.as_deref().filter(|key| key.len() >= 8) {
            text = text.replace(key, MASK);
        }
        self.masker.general().text(&mut text);
        text
    }

    fn masked_line(&self, text: String) -> String {
        text::cut_end(&text::one_line(&self.masked(text)), 300).trim_end_matches('.').into()
    }
}
