//! What GitHub and webhooks are told, as mock servers on loopback see it.

use std::fs;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::mock_server::MockServer;
use crate::result_files::junit;
use crate::support::{Finished, Sandbox, blobs, finish};

const HOSTILE: &str = "hi @octocat <!channel> <at>Ann</at> 5%,\n::warning::forged ##[error]forged";
const TOKEN: &str = "a-token-for-tests";

fn project(settings: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("runform.yml", settings);
    sandbox.write("event.json", r#"{"pull_request": {"number": 7}}"#);
    sandbox
}

fn on_github(sandbox: &Sandbox, api: &MockServer, args: &[&str]) -> Finished {
    let mut command = sandbox.command(args);
    command.envs([("GITHUB_ACTIONS", "true"), ("GITHUB_REPOSITORY", "shop/web"), ("GITHUB_API_URL", &api.url)]);
    command.env("GITHUB_TOKEN", TOKEN).env("GITHUB_WORKSPACE", sandbox.root());
    finish(
        command.env("GITHUB_EVENT_PATH", sandbox.path("event.json")).env("GITHUB_STEP_SUMMARY", sandbox.path("job.md")),
    )
}

/// A pull request with more than a page of comments by a person.
fn github() -> (MockServer, Arc<Mutex<Vec<Value>>>) {
    let by_person = |id| json!({ "id": id, "body": "nice", "user": { "id": 1, "type": "User" } });
    let shared = Arc::new(Mutex::new((0..120).map(by_person).collect::<Vec<_>>()));
    let comments = shared.clone();
    let server = MockServer::start(move |request| {
        let mut comments = comments.lock().unwrap();
        assert!(request.headers.contains(&format!("Bearer {TOKEN}")));
        let number = || request.path.rsplit(['=', '/']).next().unwrap().parse::<usize>().unwrap();
        match (&*request.method, request.path.strip_prefix("/repos/shop/web/issues/")) {
            ("GET", Some(_)) => return (200, comments.iter().skip(100 * (number() - 1)).take(100).cloned().collect()),
            ("POST", Some("7/comments")) => {
                let id = comments.len();
                comments.push(json!({ "id": id, "body": request.body["body"], "user": { "id": 2, "type": "Bot" } }));
            }
            ("PATCH", Some(_)) => comments[number()]["body"] = request.body["body"].clone(),
            _ => return (403, Value::Null),
        }
        (200, json!({}))
    });
    (server, shared)
}

#[test]
fn a_job_gets_its_summary_and_annotations_but_not_from_render() {
    let (sandbox, api) = (project(""), MockServer::answering(500));
    sandbox.write("tests/test_cart.py", "");
    sandbox.write("job.md", "earlier\n");
    let pytest = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/junit/pytest.xml");
    let stderr = on_github(&sandbox, &api, &["merge", pytest]).expect(0).stderr;
    assert!(
        stderr.contains("\n::error file=tests/test_cart.py,line=22,title=FAILED%3A test_fails::assert (1 + 1) == 3%0A"),
        "{stderr}"
    );
    assert_eq!(stderr.matches("\n::error ").count(), 4);
    let expected = format!("earlier\n\n{}", sandbox.read("runform-report/summary.md"));
    assert!(!on_github(&sandbox, &api, &["render"]).expect(0).stderr.contains("::error"));
    assert_eq!(sandbox.read("job.md"), expected);
    assert!(api.take().is_empty());
}

#[test]
fn a_title_is_no_workflow_command_and_mentions_nobody() {
    let (sandbox, (api, comments)) = (project("github: { comment: true }"), github());
    sandbox.write("a.xml", junit(1, &[(HOSTILE, false)]));
    let stderr = on_github(&sandbox, &api, &["merge", "a.xml"]).expect(0).stderr;
    let commands: Vec<_> = stderr.lines().filter(|line| line.trim_start().starts_with("::")).collect();
    assert!(matches!(commands[..], [only] if only.contains("5%25%2C %3A") && only.ends_with("::wrong")), "{stderr}");
    assert!(!stderr.contains("##["), "{stderr}");
    let comment = comments.lock().unwrap()[120]["body"].as_str().unwrap().to_owned();
    assert!(comment.contains("`@octocat`") && !comment.contains(" @octocat"), "{comment}");
}

#[test]
fn the_comment_is_updated_in_place_by_later_whole_runs_only() {
    let (sandbox, (api, comments)) = (project("github: { comment: true }"), github());
    let merge = |day, passed, flags: &[&str]| {
        sandbox.write("a.xml", junit(day, &[("pays", passed)]));
        on_github(&sandbox, &api, &[&["merge", "a.xml"], flags].concat()).expect(0);
    };
    let says = |index: usize, word| {
        comments.lock().unwrap()[index]["body"].as_str().unwrap().lines().nth(1).unwrap().contains(word)
    };
    merge(2, false, &[]);
    let copied = comments.lock().unwrap()[120]["body"].clone();
    comments.lock().unwrap()[0]["body"] = copied;
    merge(3, true, &[]);
    merge(1, false, &[]);
    assert!(says(120, "PASSED") && says(0, "FAILED"));
    merge(4, false, &["--plan", "nightly"]);
    assert!(says(120, "PASSED") && says(121, "FAILED"));
    assert_eq!(comments.lock().unwrap().len(), 122);

    api.take();
    let hello = json!({ "route": "live", "configDir": sandbox.root(), "cwd": sandbox.root() });
    let mut blob = zip::ZipArchive::new(fs::File::open(format!("{}/report-1.zip", blobs("v1.66"))).unwrap()).unwrap();
    let events = std::io::read_to_string(blob.by_name("report.jsonl").unwrap()).unwrap();
    sandbox.write("live/runform-events.jsonl", format!("{}\n{events}", json!({ "method": "hello", "params": hello })));
    assert!(on_github(&sandbox, &api, &["merge", "live"]).expect(0).stderr.contains("one shard does not comment"));
    assert!(api.take().is_empty());
}

#[test]
fn webhooks_are_called_when_they_ask_to_be_and_once() {
    let sandbox = project(
        "webhooks:
  - { type: json, urlEnv: ALWAYS, when: always }
  - { type: slack, urlEnv: FAILURE }
  - { type: teams, urlEnv: NEW, when: new-failure }",
    );
    let server = MockServer::answering(200);
    let merge = |day, passed| {
        sandbox.write("a.xml", junit(day, &[(HOSTILE, passed)]));
        let addresses = ["ALWAYS", "FAILURE", "NEW"].map(|name| (name, format!("{}/{name}", server.url)));
        finish(sandbox.command(&["merge", "a.xml"]).envs(addresses)).expect(0);
        server.take()
    };
    let paths = |day, passed| merge(day, passed).into_iter().map(|request| request.path).collect::<Vec<_>>();
    assert_eq!(paths(1, true), ["/ALWAYS"]);
    let [plain, slack, teams] = merge(2, false).try_into().map(|all: [_; 3]| all.map(|request| request.body)).unwrap();
    assert!(paths(2, false).is_empty());
    assert_eq!(paths(3, false), ["/ALWAYS", "/FAILURE"]);

    assert_eq!((&plain["run"]["status"], &plain["newFailures"]), (&json!("failed"), &json!(1)));
    assert_eq!(plain["failures"][0]["title"], HOSTILE);
    assert_eq!(slack["text"], "❌ Test run FAILED: 1 failed, 1 new failure");
    assert_eq!(slack["blocks"][2]["text"]["type"], "plain_text");
    assert!(slack.to_string().contains("&lt;!channel&gt;") && !slack.to_string().contains("<!"));
    let line = &teams["attachments"][0]["content"]["body"][2]["inlines"][0];
    assert!(
        line["type"] == "TextRun" && line["text"].as_str().unwrap().starts_with("FAILED (new failure): hi @octocat")
    );
}

#[test]
fn a_failed_hand_off_is_reported_loses_nothing_and_shows_no_secret() {
    let sandbox =
        project("github: { comment: true }\nwebhooks: [{ type: slack, urlEnv: CHAT }, { type: json, urlEnv: UNSET }]");
    let mut answers = [404, 429, 200].into_iter();
    let chat = MockServer::start(move |request| (answers.next().unwrap(), request.path.clone().into()));
    let address = format!("{}/very-secret-path", chat.url);
    sandbox.write("a.xml", junit(1, &[("pays", false)]).replace("wrong", &format!("printed {address}")));
    let merge = || finish(sandbox.command(&["merge", "a.xml"]).env("CHAT", &address)).expect(0).stderr;
    let stderr = merge();
    assert!(
        stderr.contains("webhook in CHAT: it answered 404") && stderr.contains("UNSET: that variable is not set"),
        "{stderr}"
    );
    assert!(!stderr.contains("very-secret"), "{stderr}");
    for file in ["index.html", "summary.md", "results.json", "junit.xml"] {
        assert!(!sandbox.read(&format!("runform-report/{file}")).contains("very-secret"), "{file}");
    }
    assert!(!merge().contains("CHAT"));
    assert_eq!(chat.take().len(), 3);

    let stderr = on_github(&sandbox, &MockServer::answering(403), &["merge", "a.xml"]).expect(0).stderr;
    assert!(stderr.contains("pull-requests: write") && !stderr.contains(TOKEN), "{stderr}");
}

#[test]
fn an_address_in_the_settings_is_refused_and_not_printed() {
    for written in ["http://127.0.0.1/very-secret", "{ type: slack, urlEnv: 'http://127.0.0.1/very-secret' }"] {
        let stderr = project(&format!("webhooks: {written}")).run(&["runs"]).expect(1).stderr;
        assert!(stderr.contains("urlEnv") && !stderr.contains("very-secret"), "{stderr}");
    }
}
