//! A model provider on the loopback address, for either API.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use crate::support::{Finished, Sandbox, finish};

pub const APIS: [&str; 2] = ["openai", "anthropic"];
pub const KEY: &str = "key-for-the-loopback-provider";

#[derive(Clone)]
pub enum Behaviour {
    Says(String),
    SaysAfter(Duration),
    CutsOff,
    Refuses,
    /// With a status and a header. Its message quotes the key.
    Fails(u16, &'static str, &'static str),
    Hangs,
}

pub fn says(text: &str) -> Behaviour {
    Behaviour::Says(text.into())
}

pub fn fails(status: u16) -> Behaviour {
    Behaviour::Fails(status, "retry-after-ms", "1")
}

#[derive(Clone)]
pub struct Call {
    pub at: Instant,
    pub path: String,
    pub headers: HeaderMap,
    pub body: Value,
}

pub struct Provider {
    pub api: &'static str,
    pub url: String,
    calls: Arc<Mutex<Vec<Call>>>,
}

impl Provider {
    /// The last behaviour repeats.
    pub fn start(api: &'static str, behaviours: &[Behaviour]) -> Self {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let provider = Self { api, url: format!("http://{}", listener.local_addr().unwrap()), calls: Arc::default() };
        let (calls, behaviours) = (provider.calls.clone(), behaviours.to_vec());
        let handler = move |uri: Uri, headers: HeaderMap, body: String| {
            let mut calls = calls.lock().unwrap();
            let behaviour = behaviours[calls.len().min(behaviours.len() - 1)].clone();
            calls.push(Call { at: Instant::now(), path: uri.path().into(), headers, body: body.parse().unwrap() });
            respond(api, behaviour)
        };
        let router = axum::Router::new().fallback(handler).layer(DefaultBodyLimit::disable());
        std::thread::spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
            runtime.block_on(async { axum::serve(tokio::net::TcpListener::from_std(listener).unwrap(), router).await })
        });
        provider
    }

    pub fn calls(&self) -> Vec<Call> {
        self.calls.lock().unwrap().clone()
    }

    /// Runs `runform` with this provider and further settings of it, and checks that the key went nowhere else.
    pub fn run(&self, sandbox: &Sandbox, args: &[&str], settings: &[(&str, &str)]) -> Finished {
        let own = [("API", self.api), ("URL", &self.url), ("API_KEY", KEY), ("MODEL", "usual")];
        let variables = own.iter().chain(settings).map(|(name, value)| (format!("RUNFORM_PROVIDER_{name}"), value));
        let finished = finish(sandbox.command(args).envs(variables));
        assert_no_key(sandbox, &finished);
        finished
    }
}

pub fn assert_no_key(sandbox: &Sandbox, finished: &Finished) {
    assert!(!finished.stdout.contains(KEY) && !finished.stderr.contains(KEY), "{}", finished.stderr);
    for file in
        walkdir::WalkDir::new(sandbox.root()).into_iter().flatten().filter(|file| file.file_name() != "providers.yml")
    {
        let content = std::fs::read(file.path()).unwrap_or_default();
        assert!(memchr::memmem::find(&content, KEY.as_bytes()).is_none(), "{file:?}");
    }
}

async fn respond(api: &str, behaviour: Behaviour) -> Response {
    let (text, [finish_reason, stop_reason]) = match behaviour {
        Behaviour::Says(text) => (text, ["stop", "end_turn"]),
        Behaviour::SaysAfter(pause) => {
            tokio::time::sleep(pause).await;
            ("At last.".into(), ["stop", "end_turn"])
        }
        Behaviour::CutsOff => ("Half a sent".into(), ["length", "max_tokens"]),
        Behaviour::Refuses => (String::new(), ["content_filter", "refusal"]),
        Behaviour::Fails(status, header, value) => {
            let kind = if value == "quota" { "insufficient_quota" } else { "error" };
            let body = json!({ "error": { "type": kind, "message": format!("No luck with {KEY}.") } });
            return (StatusCode::from_u16(status).unwrap(), [(header, value)], body.to_string()).into_response();
        }
        Behaviour::Hangs => std::future::pending().await,
    };
    let reply = match api {
        "openai" => json!({
            "model": "usual-1", "usage": { "prompt_tokens": 1200, "completion_tokens": 34 },
            "choices": [{ "message": { "role": "assistant", "content": text, "refusal": null }, "finish_reason": finish_reason }],
        }),
        _ => json!({
            "model": "usual-1", "usage": { "input_tokens": 1200, "output_tokens": 34 }, "stop_reason": stop_reason,
            "content": [{ "type": "thinking", "thinking": "Hidden thoughts" }, { "type": "text", "text": text }],
        }),
    };
    reply.to_string().into_response()
}
