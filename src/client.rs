//! Sends an outbox to `runform serve` while it fills, from a thread of its own.

use std::collections::BTreeSet;
use std::fs::File;
use std::net::IpAddr;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, TryRecvError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use bytesize::ByteSize;
use reqwest::blocking::{Client, RequestBuilder, Response};
use reqwest::{Method, StatusCode, Url};
use serde::{Deserialize, Serialize};

use crate::error::{Usage, notice};
use crate::ingest::build;
use crate::record::{Labels, Outbox};
use crate::settings::Project;
use crate::store::{Attachments, Store};
use crate::text;

pub const TOKEN_VARIABLE: &str = "RUNFORM_TOKEN";
const SERVER_VARIABLE: &str = "RUNFORM_SERVER";
pub const ATTACHMENT_LIMIT: u64 = 1 << 30;

/// Gathers the lines of a moment into one request.
const PAUSE: Duration = Duration::from_millis(250);
const LONGEST_RETRY_PAUSE: Duration = Duration::from_secs(2);
/// Tells the server that a shard in a long test is alive.
const HEARTBEAT: Duration = Duration::from_secs(15);
/// How long a server may be away once the last line is written.
const PATIENCE: Duration = Duration::from_secs(10);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);
const SLOWEST_BYTES_PER_SECOND: u64 = 200_000;

/// The query of a request that carries lines.
#[derive(Serialize, Deserialize)]
pub struct Position {
    /// Where in the stream the lines start.
    pub offset: u64,
    /// The stream ends at `offset`.
    #[serde(default)]
    pub close: bool,
}

/// The server's answer to it.
#[derive(Default, Serialize, Deserialize)]
pub struct Receipt {
    /// How much of the stream the server has: the next request starts there.
    pub length: u64,
    pub closed: bool,
    /// The attachments that it lacks.
    pub wanted: Vec<String>,
}

/// The token of both sides. It is never read from a project's files.
pub fn token() -> Option<String> {
    variable(TOKEN_VARIABLE)
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

#[derive(Clone)]
pub struct Server {
    /// Ends with `/`.
    pub url: Url,
    attachments: Attachments,
}

impl Server {
    /// The one that the environment or the settings name. The settings cannot lead away from the environment's.
    pub fn of(project: &Project) -> Result<Option<Self>> {
        let parse = |text: Option<String>| text.filter(|text| !text.is_empty()).map(|text| address(&text)).transpose();
        let url = match (parse(variable(SERVER_VARIABLE))?, parse(project.settings.server.clone())?) {
            (Some(pinned), Some(named)) if pinned != named => {
                bail!(Usage(format!("`server` is {named}, but {SERVER_VARIABLE} allows only {pinned}")))
            }
            (pinned, named) => pinned.or(named),
        };
        Ok(url.map(|url| Self { url, attachments: Store::of(&project.root).attachments }))
    }

    /// Sends an outbox that is whole, and removes it.
    pub fn send(&self, outbox: Outbox) -> Result<()> {
        let (_, disconnected) = mpsc::channel();
        self.deliver(outbox, &disconnected)
    }

    /// Goes on until `writing` is disconnected and the server has everything.
    fn deliver(&self, outbox: Outbox, writing: &Receiver<()>) -> Result<()> {
        let delivered = Transfer::new(self, &outbox).and_then(|transfer| transfer.run(writing));
        delivered.with_context(|| {
            format!(
                "the results are kept in {} for `runform send`, since {} did not take them",
                outbox.path().display(),
                self.url
            )
        })?;
        notice(format_args!("the server has the results: {}joined/{}", self.url, outbox.run));
        outbox.remove()
    }
}

fn address(text: &str) -> Result<Url> {
    let url = Url::parse(&format!("{}/", text.trim().trim_end_matches('/'))).ok();
    let is_plain = |url: &Url| {
        text::is_web_url(url.as_str()) && !url.authority().contains('@') && url.query().or(url.fragment()).is_none()
    };
    // Not quoted, since what is wrong with it may be a password.
    let expected = "the server's address must be like https://runform.example.com or http://127.0.0.1:9325";
    url.filter(is_plain).ok_or_else(|| Usage(format!("{expected}; a token goes in {TOKEN_VARIABLE}")).into())
}

/// An outbox that is being filled and sent.
pub struct Delivery {
    pub outbox: Outbox,
    writing: mpsc::Sender<()>,
    thread: JoinHandle<bool>,
}

impl Delivery {
    /// `None` if no server is named.
    pub fn start(project: &Project) -> Result<Option<Self>> {
        let Some(server) = Server::of(project)? else { return Ok(None) };
        let named = project.settings.run_id.clone().filter(|id| !id.is_empty()).or_else(|| build::from_ci()?.ci_run);
        match &named {
            Some(id) => notice(format_args!("sending the results to {} as a part of the run {id}", server.url)),
            None => notice(format_args!("sending the results to {} as a run of their own (no `runId`)", server.url)),
        }
        let run_id = named.unwrap_or_else(|| uuid::Uuid::new_v4().to_string());
        let labels = Labels::new(&project.settings, Default::default());
        let outbox = Outbox::create(&Store::of(&project.root), &run_id, &labels)?;
        let ((writing, is_writing), own) = (mpsc::channel(), outbox.clone());
        let thread = thread::spawn(move || {
            server.deliver(own, &is_writing).inspect_err(|error| notice(format_args!("{error:#}"))).is_ok()
        });
        Ok(Some(Self { outbox, writing, thread }))
    }

    /// Waits for the rest to be sent. `false`, with a notice, if it could not be.
    pub fn finish(self) -> bool {
        drop(self.writing);
        self.thread.join().unwrap_or(false)
    }
}

enum Fault {
    /// Worth another try.
    Away(anyhow::Error),
    Refused(anyhow::Error),
}

struct Transfer<'a> {
    server: &'a Server,
    outbox: &'a Outbox,
    client: Client,
    receipt: Receipt,
    /// The attachments that need not or cannot be sent again.
    settled: BTreeSet<String>,
    last_heard: Instant,
}

impl<'a> Transfer<'a> {
    fn new(server: &'a Server, outbox: &'a Outbox) -> Result<Self> {
        // A redirect would take the results, and perhaps the token, to an address that nobody chose.
        let mut builder =
            Client::builder().redirect(reqwest::redirect::Policy::none()).connect_timeout(Duration::from_secs(5));
        if server.url.scheme() == "http" {
            builder = builder.tls_certs_only([]);
        }
        if server.url.host_str().is_some_and(is_loopback) {
            builder = builder.no_proxy();
        }
        let (receipt, settled) = Default::default();
        Ok(Self { server, outbox, client: builder.build()?, receipt, settled, last_heard: Instant::now() })
    }

    fn run(mut self, writing: &Receiver<()>) -> Result<()> {
        let (mut whole_since, mut away_since, mut retry_pause) = (None, None, None);
        while !self.receipt.closed {
            if writing.try_recv() == Err(TryRecvError::Disconnected) {
                whole_since.get_or_insert_with(Instant::now);
            }
            let pause = match self.step(whole_since.is_some()) {
                Ok(has_more) => {
                    (away_since, retry_pause) = (None, None);
                    if has_more || whole_since.is_some() {
                        continue;
                    }
                    PAUSE
                }
                Err(Fault::Refused(error)) => return Err(error),
                Err(Fault::Away(error)) => {
                    // From the first failure, so that a busy server gets another try after a timeout.
                    let away_since = *away_since.get_or_insert_with(Instant::now);
                    if whole_since.is_some_and(|since| since.max(away_since).elapsed() > PATIENCE) {
                        return Err(error);
                    }
                    if retry_pause.is_none() {
                        notice(format_args!("{} is away ({}); trying on", self.server.url, error.root_cause()));
                    }
                    *retry_pause.insert(retry_pause.map_or(PAUSE, |pause: Duration| LONGEST_RETRY_PAUSE.min(pause * 2)))
                }
            };
            if writing.recv_timeout(pause) == Err(RecvTimeoutError::Disconnected) && whole_since.is_some() {
                thread::sleep(pause);
            }
        }
        Ok(())
    }

    /// Makes the next request, if one is due, and tells whether another may be.
    fn step(&mut self, is_whole: bool) -> Result<bool, Fault> {
        if let Some(name) = self.receipt.wanted.pop() {
            if !self.settled.contains(&name) {
                self.upload(&name).inspect_err(|_| self.receipt.wanted.push(name.clone()))?;
                self.settled.insert(name);
            }
            return Ok(true);
        }
        let offset = self.receipt.length;
        let batch = self.outbox.batch_at(offset).map_err(Fault::Refused)?;
        let (size, close) = (batch.len() as u64, is_whole && batch.is_empty());
        if size == 0 && !close && self.last_heard.elapsed() < HEARTBEAT {
            return Ok(false);
        }
        let request = self.request(Method::POST, &format!("?offset={offset}&close={close}"), size).body(batch);
        let response = self.answer(request)?;
        self.receipt = response.json().context("its answer is not Runform's").map_err(Fault::Away)?;
        if self.receipt.length == offset && (size > 0 || self.receipt.closed != close) {
            return Err(Fault::Refused(anyhow!("it accepts requests, but keeps nothing of them")));
        }
        self.last_heard = Instant::now();
        Ok(size > 0)
    }

    /// What is absent here is marked as absent in the server's reports.
    fn upload(&mut self, name: &str) -> Result<(), Fault> {
        let Some(file) = self.server.attachments.find(name).and_then(|path| File::open(path).ok()) else {
            return Ok(());
        };
        let size = file.metadata().map_or(0, |metadata| metadata.len());
        if size > ATTACHMENT_LIMIT {
            notice(format_args!("the attachment {name} is past a server's limit of {}", ByteSize(ATTACHMENT_LIMIT)));
            return Ok(());
        }
        match self.answer(self.request(Method::PUT, &format!("/attachments/{name}"), size).body(file)) {
            Err(Fault::Refused(error)) => notice(format_args!("the attachment {name} was refused: {error:#}")),
            answer => drop(answer?),
        }
        self.last_heard = Instant::now();
        Ok(())
    }

    fn request(&self, method: Method, rest: &str, size: u64) -> RequestBuilder {
        let url = format!("{}api/v1/runs/{}/streams/{}{rest}", self.server.url, self.outbox.run, self.outbox.stream);
        let timeout = REQUEST_TIMEOUT + Duration::from_secs(size / SLOWEST_BYTES_PER_SECOND);
        token().into_iter().fold(self.client.request(method, url).timeout(timeout), RequestBuilder::bearer_auth)
    }

    fn answer(&self, request: RequestBuilder) -> Result<Response, Fault> {
        let response = request.send().map_err(|error| Fault::Away(error.without_url().into()))?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let words = response.text().unwrap_or_default();
        let error = anyhow!("it answered {status}: {}", text::cut_end(&text::one_line(words.trim()), 300));
        let may_pass =
            status.is_server_error() || matches!(status, StatusCode::REQUEST_TIMEOUT | StatusCode::TOO_MANY_REQUESTS);
        Err(if may_pass { Fault::Away(error) } else { Fault::Refused(error) })
    }
}

/// Whether a host name or address stands for this machine.
pub fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}
