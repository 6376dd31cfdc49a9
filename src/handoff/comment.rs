//! One pull-request comment for each plan and suite, updated in place.

use anyhow::{Context as _, Result, bail};
use reqwest::blocking::Client;
use reqwest::{Method, StatusCode};
use serde_json::{Value, json};

use super::{http, summary, variable};
use crate::error::notice;
use crate::model::Key;
use crate::report::Context;

const PAGE_SIZE: usize = 100;
const PAGES: usize = 50;

pub fn update(context: &Context) -> Result<()> {
    let header = &context.run()?.header;
    let Some(number) = pull_request() else { return Ok(()) };
    if header.is_one_shard() && header.is_complete() {
        notice("one shard does not comment on the pull request; the merge of all shards does");
        return Ok(());
    }
    let github = Github::of_job()?;
    let series = Key::of([header.plan_name(), context.project.settings.suite.as_deref().unwrap_or_default()]);
    let marker = format!("<!-- runform {series} ");
    let body = json!({ "body": format!("{marker}{} -->\n{}", header.start, summary(context)?) });
    match github.own_comment(number, &marker)? {
        // An earlier push's job can be the last to finish.
        Some((_, start)) if start > header.start => notice("the pull request's comment is of a later run, and stays"),
        Some((id, _)) => drop(github.call(Method::PATCH, &github.issues(&format!("comments/{id}")), Some(&body))?),
        None => drop(github.call(Method::POST, &github.issues(&format!("{number}/comments")), Some(&body))?),
    }
    Ok(())
}

/// From the event that started the job, and never from results, which anyone may have written.
fn pull_request() -> Option<u64> {
    let event: Value = serde_json::from_slice(&std::fs::read(variable("GITHUB_EVENT_PATH")?).ok()?).ok()?;
    ["/pull_request/number", "/workflow_run/pull_requests/0/number"].iter().find_map(|at| event.pointer(at)?.as_u64())
}

struct Github {
    client: Client,
    api: String,
    repository: String,
    token: String,
}

impl Github {
    fn of_job() -> Result<Self> {
        let needed = |name: &str| variable(name).with_context(|| format!("{name} is not set"));
        let token = variable("GITHUB_TOKEN").or_else(|| variable("GH_TOKEN"));
        Ok(Self {
            token: token.context("GITHUB_TOKEN is not set; give the step `env: GITHUB_TOKEN: ${{ github.token }}`")?,
            api: needed("GITHUB_API_URL")?,
            repository: needed("GITHUB_REPOSITORY")?,
            client: http::client()?,
        })
    }

    fn issues(&self, rest: &str) -> String {
        format!("repos/{}/issues/{rest}", self.repository)
    }

    /// Its id, and the start of its run. Anyone can write the marker, so the author must be this token's.
    fn own_comment(&self, number: u64, marker: &str) -> Result<Option<(u64, i64)>> {
        // A job's own token belongs to no user, and writes as a bot.
        let user = std::cell::LazyCell::new(|| self.call(Method::GET, "user", None).ok());
        let if_own = |comment: &Value| {
            let start = comment["body"].as_str()?.strip_prefix(marker)?.split(' ').next()?.parse().ok()?;
            let is_own = match &*user {
                Some(user) => comment["user"]["id"] == user["id"],
                None => comment["user"]["type"] == "Bot",
            };
            comment["id"].as_u64().filter(|_| is_own).map(|id| (id, start))
        };
        for page in 1..=PAGES {
            let path = self.issues(&format!("{number}/comments?per_page={PAGE_SIZE}&page={page}"));
            let answer = self.call(Method::GET, &path, None)?;
            let comments = answer.as_array().context("GitHub's answer is no list of comments")?;
            let found = comments.iter().find_map(if_own);
            if found.is_some() || comments.len() < PAGE_SIZE {
                return Ok(found);
            }
        }
        Ok(None)
    }

    fn call(&self, method: Method, path: &str, body: Option<&Value>) -> Result<Value> {
        let request = self.client.request(method, format!("{}/{path}", self.api.trim_end_matches('/')));
        let request = request.bearer_auth(self.token.trim()).header("accept", "application/vnd.github+json");
        let response = http::send(body.into_iter().fold(request, |request, body| request.json(body)))?;
        match response.status() {
            status if status.is_success() => Ok(response.json()?),
            status @ StatusCode::FORBIDDEN => bail!(
                "GitHub answered {status}; the job needs the permission `pull-requests: write`, which a fork's never has"
            ),
            status => bail!("GitHub answered {status}"),
        }
    }
}
