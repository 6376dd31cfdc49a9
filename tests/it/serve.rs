//! `runform serve`, with `merge --server` and `send` as its clients.

use std::fs;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};

use reqwest::Method;
use reqwest::blocking::{Client, RequestBuilder};
use serde_json::{Value, json};

use crate::running::{Running, essence, merged, stored_runs};
use crate::support::{Finished, Sandbox, blobs, finish};

const TOKEN: &str = "a-token-for-these-tests";
const STREAM: &str = "api/v1/runs/00000000000000aa/streams/00000000000000bb";

struct Server {
    process: Running,
    url: String,
}

impl Server {
    fn start(home: &Sandbox, token: &str, flags: &[&str]) -> Self {
        let process =
            Running::start(home.command(&[&["serve", "--port", "0"], flags].concat()).env("RUNFORM_TOKEN", token));
        let url = process.until(|| process.output().lines().find(|line| line.starts_with("http://")).map(String::from));
        Self { process, url }
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let client = Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        client.request(method, format!("{}{path}", self.url))
    }

    fn get(&self, path: &str) -> String {
        self.request(Method::GET, path).send().unwrap().error_for_status().unwrap().text().unwrap()
    }

    fn post(&self, offset: usize, close: bool, lines: &str) -> Value {
        let request = self.request(Method::POST, &format!("{STREAM}?offset={offset}&close={close}"));
        request.body(lines.to_owned()).send().unwrap().error_for_status().unwrap().json().unwrap()
    }

    /// From a machine of its own.
    fn upload(&self, blob: &str, run_id: &str) -> Finished {
        Sandbox::new().run(&["merge", &blobs(blob), "--server", &self.url, "--run-id", run_id])
    }

    #[track_caller]
    fn results_when(&self, home: &Sandbox, holds: impl Fn(&Value) -> bool) -> Value {
        let run = self.process.until(|| stored_runs(home).into_iter().find(&holds));
        serde_json::from_str(&self.get(&format!("runs/{}/results.json", run["id"].as_str().unwrap()))).unwrap()
    }
}

fn status(request: RequestBuilder) -> u16 {
    request.send().unwrap().status().as_u16()
}

fn is_complete(run: &Value) -> bool {
    run["problems"] == json!([])
}

fn attachments(sandbox: &Sandbox) -> Vec<std::ffi::OsString> {
    let files = fs::read_dir(sandbox.path(".testform/attachments")).unwrap().flatten();
    itertools::sorted(files.map(|file| file.file_name())).collect()
}

/// The lines of a stream with one passed test, after `change` has had its way with the attempt and its detail.
fn stream(change: impl FnOnce(&mut Value, &mut Value)) -> Vec<String> {
    let test = json!({ "id": "one", "title": "<img src=x onerror=alert(1)>", "file": "a.spec.ts" });
    let mut attempt = json!({ "retry": 0, "start": 1_790_000_000_000_i64, "duration": 5, "status": "passed", "reason": "Fine",
        "ending": "passed", "source": 0, "detail": { "batch": 0, "line": 0 } });
    let mut detail = json!({});
    change(&mut attempt, &mut detail);
    let lines = [
        json!({ "runId": "42" }),
        json!({ "entry": { "begin": { "projects": [{ "name": "", "tests": [test] }] } } }),
        json!({ "entry": { "attempt": [{ "testId": "one", "attempt": attempt, "unrun": false }, detail] } }),
        json!({ "entry": { "end": { "ending": "passed", "duration": 5 } } }),
    ];
    lines.iter().map(|line| format!("{line}\n")).collect()
}

#[test]
fn uploaded_shards_give_what_merging_them_gives() {
    let home = Sandbox::new();
    let server = Server::start(&home, "", &[]);
    for shard in ["v1.66/report-3.zip", "v1.66/report-1.zip", "v1.66/report-1.zip"] {
        server.upload(shard, "7").expect(0);
    }
    assert!(server.get("").contains("Shard 2 of 3 is missing"));
    assert!(stored_runs(&home).is_empty());
    let last = server.upload("v1.66/report-2.zip", "7").expect(0);

    let local = Sandbox::new();
    local.run(&["merge", &blobs("v1.66")]).expect(0);
    assert_eq!(essence(&server.results_when(&home, is_complete)), essence(&local.results()));
    assert_eq!(attachments(&home), attachments(&local));
    assert_eq!(stored_runs(&home).len(), 1);
    let printed = last.stderr.split(&server.url).last().unwrap().trim();
    let reached = || server.request(Method::GET, printed).send().unwrap().url().path().to_owned();
    server.process.until(|| reached().starts_with("/runs/").then_some(()));
}

#[test]
fn a_silent_run_is_stored_as_incomplete_and_a_late_shard_joins_it_after_a_restart() {
    let home = Sandbox::new();
    let server = Server::start(&home, "", &["--wait", "1s"]);
    server.upload("v1.66/report-1.zip", "7").expect(0);
    assert_eq!(server.results_when(&home, |_| true)["run"]["problems"], json!(["Shards 2, 3 of 3 are missing"]));
    server.process.until(|| server.get("").contains("No shard is sending").then_some(()));
    drop(server);

    let server = Server::start(&home, "", &[]);
    server.upload("v1.66/report-2.zip", "7").expect(0);
    server.upload("v1.66/report-3.zip", "7").expect(0);
    assert_eq!(essence(&server.results_when(&home, is_complete)), merged(&[&blobs("v1.66")]));
    assert_eq!(stored_runs(&home).iter().map(|run| &run["number"]).collect::<Vec<_>>(), [1]);
}

#[test]
fn one_upload_of_many_blobs_is_one_run_and_other_run_ids_stay_apart() {
    let home = Sandbox::new();
    let server = Server::start(&home, "", &[]);
    for case in ["endform", "env-tag"] {
        server.upload(case, case).expect(0);
        let expected = merged(&[&blobs(case)]);
        assert_eq!(server.results_when(&home, |run| run["id"] == expected[0])["counts"], expected[3]);
    }
    assert_eq!(stored_runs(&home).len(), 2);
}

#[test]
fn what_a_server_did_not_take_is_kept_and_sent_later() {
    let (home, shard) = (Sandbox::new(), Sandbox::new());
    let server = Server::start(&home, TOKEN, &[]);
    let refused = shard.run(&["merge", &blobs("rerun"), "--server", &server.url]).expect(1);
    assert!(refused.stderr.contains("RUNFORM_TOKEN") && refused.stderr.contains("runform send"), "{}", refused.stderr);

    let send = || finish(shard.command(&["send", "--server", &server.url]).env("RUNFORM_TOKEN", TOKEN)).expect(0);
    send();
    assert_eq!(server.process.until(|| stored_runs(&home).pop())["id"], shard.results()["run"]["id"]);
    assert!(send().stderr.contains("no results are waiting"));
}

#[test]
fn resent_and_torn_lines_count_once() {
    let home = Sandbox::new();
    let server = Server::start(&home, "", &[]);
    let lines = stream(|_, _| {});
    let (first, rest) = (lines[..2].concat(), lines[2..].concat());
    for offset in [0, 0, 9999] {
        assert_eq!(server.post(offset, false, &first)["length"], first.len());
    }
    drop(server);
    home.write(".testform/server/streams/00000000000000aa/00000000000000bb.jsonl", first.clone() + &rest[..30]);

    let server = Server::start(&home, "", &[]);
    for _ in 0..2 {
        assert_eq!(server.post(first.len(), true, &rest)["closed"], true);
    }
    assert_eq!(server.results_when(&home, is_complete)["tests"][0]["attempts"].as_array().unwrap().len(), 1);
}

#[test]
fn a_stream_can_name_no_file_link_or_index_that_it_should_not() {
    let home = Sandbox::new();
    home.write("private.txt", "for the server's eyes");
    let server = Server::start(&home, "", &[]);
    let claimed = format!("{}.txt", "a".repeat(32));
    let lines = stream(|attempt, detail| {
        let files = ["../../private.txt".into(), home.path("private.txt").display().to_string(), claimed.clone()];
        attempt["attachments"] =
            files.map(|file| json!({ "name": "log", "contentType": "text/plain", "file": file, "size": 1 })).into();
        attempt["traceUrl"] = "javascript:alert(1)".into();
        attempt["duration"] = u64::MAX.into();
        attempt["status"] = "failed".into();
        detail["steps"] = json!([{ "t": "its own parent", "p": 0, "e": 7, "a": [9] }, { "t": "no parent", "p": 99 }]);
    })
    .concat();
    assert_eq!(server.post(0, false, &lines)["wanted"], json!([claimed]));
    assert!(server.get("").contains("&lt;img src=x"));
    for name in [&*claimed, "..%2Fplanted.txt"] {
        assert_eq!(status(server.request(Method::PUT, &format!("{STREAM}/attachments/{name}")).body("other")), 422);
    }
    server.post(lines.len(), true, "");

    let results = server.results_when(&home, is_complete);
    assert_eq!(results["counts"]["failed"], 1);
    let run = format!("runs/{}/", results["run"]["id"].as_str().unwrap());
    for text in [results.to_string(), server.get(&run)] {
        assert!(!text.contains("private.txt") && !text.contains("javascript:alert"));
    }
    for path in [
        format!("{run}attachments/{claimed}"),
        format!("{run}..%2F..%2F..%2F..%2Fprivate.txt"),
        "runs/..%2F..%2F../private.txt".into(),
    ] {
        assert_eq!(status(server.request(Method::GET, &path)), 404, "{path}");
    }
}

#[test]
fn bad_and_oversized_requests_are_refused() {
    let home = Sandbox::new();
    let server = Server::start(&home, "", &[]);
    for body in ["{\"runId\":\"1\"}\nnonsense\n", "{\"runId\":\"1\"}"] {
        assert_eq!(status(server.request(Method::POST, &format!("{STREAM}?offset=0")).body(body)), 422);
    }
    let mut socket = TcpStream::connect(server.url.trim_start_matches("http://").trim_end_matches('/')).unwrap();
    write!(socket, "POST /{STREAM}?offset=0 HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99999999999\r\n\r\n")
        .unwrap();
    let mut answer = [0; 12];
    socket.read_exact(&mut answer).unwrap();
    assert_eq!(&answer, b"HTTP/1.1 413");
    assert_eq!(server.post(0, false, "")["length"], 0);
}

#[test]
fn with_a_token_only_the_health_check_is_open() {
    let home = Sandbox::new();
    let server = Server::start(&home, TOKEN, &[]);
    let post = || server.request(Method::POST, &format!("{STREAM}?offset=0")).body("");
    for path in ["", "dashboard/active", "dashboard/history", "runs/1/", "joined/00000000000000aa"] {
        assert_eq!(status(server.request(Method::GET, path)), 401, "{path}");
        assert_eq!(status(server.request(Method::GET, path).bearer_auth("another-token-as-long")), 401, "{path}");
    }
    assert_eq!(server.get("health"), "ok\n");
    assert_eq!(status(server.request(Method::GET, "").basic_auth("anyone", Some(TOKEN))), 200);
    assert_eq!([post(), post().basic_auth("", Some(TOKEN)), post().bearer_auth(TOKEN)].map(status), [401, 401, 200]);
}

#[test]
fn without_a_token_it_keeps_to_this_machine() {
    let home = Sandbox::new();
    assert!(home.run(&["serve", "--host", "0.0.0.0"]).expect(2).stderr.contains("needs a token"));
    assert!(finish(home.command(&["serve"]).env("RUNFORM_TOKEN", "short")).expect(2).stderr.contains("at least 16"));
    let server = Server::start(&home, "", &[]);
    assert!(server.url.starts_with("http://127.0.0.1:"));
    assert_eq!(status(server.request(Method::GET, "").header("host", "rebound.example")), 403);
    assert!(home.run(&["serve", "--port", "0"]).expect(1).stderr.contains("another `runform serve`"));
}

#[test]
fn neither_settings_nor_redirects_lead_the_token_elsewhere() {
    let [named, elsewhere] = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let [named_url, other_url] = [&named, &elsewhere].map(|socket| format!("http://{}/", socket.local_addr().unwrap()));
    let shard = Sandbox::new();
    let merge = || {
        finish(
            shard
                .command(&["merge", &blobs("no-tests")])
                .envs([("RUNFORM_SERVER", &*named_url), ("RUNFORM_TOKEN", TOKEN)]),
        )
    };
    shard.write("runform.yml", format!("server: {other_url}"));
    assert!(merge().expect(2).stderr.contains("RUNFORM_SERVER allows only"));

    shard.write("runform.yml", "");
    let redirecting = std::thread::spawn(move || {
        let mut socket = named.accept().unwrap().0;
        assert!(socket.read(&mut [0; 4096]).unwrap() > 0);
        write!(socket, "HTTP/1.1 307 Temporary Redirect\r\nLocation: {other_url}\r\nContent-Length: 0\r\n\r\n")
            .unwrap();
        let _ = socket.read_to_end(&mut Vec::new());
    });
    assert!(merge().expect(1).stderr.contains("307"));
    redirecting.join().unwrap();
    elsewhere.set_nonblocking(true).unwrap();
    assert!(elsewhere.accept().is_err());
}

#[cfg(unix)]
#[test]
fn a_shutdown_stores_what_is_whole_and_keeps_the_rest_for_the_next_start() {
    let home = Sandbox::new();
    let mut server = Server::start(&home, "", &[]);
    server.upload("v1.66/report-1.zip", "unfinished").expect(0);
    server.post(0, true, &stream(|_, _| {}).concat());
    assert_eq!(server.process.terminate(), Some(0));
    assert_eq!(stored_runs(&home).len(), 1);
    assert!(Server::start(&home, "", &[]).get("").contains("Shards 2, 3 of 3 are missing"));
}
