//! The branch, commit and CI job of a run: from Playwright's metadata, the CI's variables, or git.

use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::model::Build;
use crate::text;

/// What Playwright's `captureGitInfo` recorded where the tests ran.
pub fn from_metadata(metadata: &Value) -> Build {
    let at = |pointer: &str| metadata.pointer(pointer)?.as_str().filter(|text| !text.is_empty()).map(String::from);
    let ci_url = at("/ci/buildHref");
    Build {
        branch: at("/ci/branch").or_else(|| at("/gitCommit/branch")).and_then(branch_name),
        commit: at("/ci/commitHash").or_else(|| at("/gitCommit/hash")),
        commit_subject: at("/ci/prTitle").or_else(|| at("/gitCommit/subject")),
        commit_url: at("/ci/commitHref"),
        ci: metadata["ci"].is_object(),
        ci_run: ci_url.as_deref().and_then(|url| url.split_once("/actions/runs/")).map(|(_, id)| id.to_owned()),
        ci_url,
        pull_request_url: at("/ci/prHref"),
        ..Build::default()
    }
}

/// What this machine's CI says of its job; `None` outside CI.
pub fn from_ci() -> Option<Build> {
    from_variables(&|name| std::env::var(name).ok().filter(|value| !value.is_empty()))
}

/// Completes what the events say with what this machine knows.
///
/// The checkout counts only if it is what was tested: in a live run, under Endform, or in CI.
pub fn complete(recorded: Build, project_root: &Path, ran_from_here: bool) -> Build {
    let ci = from_ci();
    let endform = |name: &str| std::env::var(name).ok().filter(|value| ran_from_here && !value.is_empty());
    let overridden =
        Build { branch: endform("ENDFORM_GIT_BRANCH"), commit: endform("ENDFORM_GIT_COMMIT_SHA"), ..Build::default() };
    let mut build = filled(overridden, recorded);
    let is_in_ci = ci.is_some();
    if let Some(ci) = ci {
        build = filled(build, ci);
    }
    if ran_from_here || (is_in_ci && (build.commit.is_none() || build.branch.is_none())) {
        build = filled(build, from_git(project_root, !is_in_ci));
    }
    for url in [&mut build.commit_url, &mut build.ci_url, &mut build.pull_request_url] {
        url.take_if(|url| !text::is_web_url(url));
    }
    build
}

/// Fills the gaps in `known` from `other`, unless that describes another commit.
pub fn filled(known: Build, other: Build) -> Build {
    if known.commit.is_some() && other.commit.is_some() && known.commit != other.commit {
        return Build { default_branch: known.default_branch.or(other.default_branch), ..known };
    }
    Build {
        branch: known.branch.or(other.branch),
        commit: known.commit.or(other.commit),
        commit_subject: known.commit_subject.or(other.commit_subject),
        commit_url: known.commit_url.or(other.commit_url),
        dirty: known.dirty || other.dirty,
        watch: known.watch || other.watch,
        ci: known.ci || other.ci,
        ci_run: known.ci_run.or(other.ci_run),
        ci_url: known.ci_url.or(other.ci_url),
        pull_request_url: known.pull_request_url.or(other.pull_request_url),
        target_branch: known.target_branch.or(other.target_branch),
        default_branch: known.default_branch.or(other.default_branch),
    }
}

/// One CI's variables. `{NAME}` stands for a variable, and `|` separates alternatives.
struct Provider {
    detected_by: &'static str,
    branch: &'static str,
    commit: &'static str,
    commit_url: &'static str,
    run: &'static str,
    url: &'static str,
    pull_request_url: &'static str,
    target_branch: &'static str,
    default_branch: &'static str,
}

const UNKNOWN: Provider = Provider {
    detected_by: "CI",
    branch: "",
    commit: "",
    commit_url: "",
    run: "",
    url: "",
    pull_request_url: "",
    target_branch: "",
    default_branch: "",
};

const PROVIDERS: [Provider; 8] = [
    Provider {
        detected_by: "GITHUB_ACTIONS",
        branch: "{GITHUB_HEAD_REF}|{GITHUB_REF_NAME}",
        commit: "{GITHUB_SHA}",
        commit_url: "{GITHUB_SERVER_URL}/{GITHUB_REPOSITORY}/commit/{GITHUB_SHA}",
        run: "{GITHUB_RUN_ID}",
        url: "{GITHUB_SERVER_URL}/{GITHUB_REPOSITORY}/actions/runs/{GITHUB_RUN_ID}",
        target_branch: "{GITHUB_BASE_REF}",
        ..UNKNOWN
    },
    Provider {
        detected_by: "GITLAB_CI",
        branch: "{CI_MERGE_REQUEST_SOURCE_BRANCH_NAME}|{CI_COMMIT_REF_NAME}",
        commit: "{CI_COMMIT_SHA}",
        commit_url: "{CI_PROJECT_URL}/-/commit/{CI_COMMIT_SHA}",
        run: "{CI_PIPELINE_ID}",
        url: "{CI_PIPELINE_URL}",
        pull_request_url: "{CI_MERGE_REQUEST_PROJECT_URL}/-/merge_requests/{CI_MERGE_REQUEST_IID}",
        target_branch: "{CI_MERGE_REQUEST_TARGET_BRANCH_NAME}",
        default_branch: "{CI_DEFAULT_BRANCH}",
    },
    Provider {
        detected_by: "JENKINS_URL",
        branch: "{CHANGE_BRANCH}|{BRANCH_NAME}|{GIT_BRANCH}",
        commit: "{GIT_COMMIT}",
        run: "{BUILD_TAG}",
        url: "{BUILD_URL}",
        pull_request_url: "{CHANGE_URL}",
        target_branch: "{CHANGE_TARGET}",
        ..UNKNOWN
    },
    Provider {
        detected_by: "CIRCLECI",
        branch: "{CIRCLE_BRANCH}",
        commit: "{CIRCLE_SHA1}",
        run: "{CIRCLE_WORKFLOW_WORKSPACE_ID}|{CIRCLE_WORKFLOW_ID}",
        url: "{CIRCLE_BUILD_URL}",
        pull_request_url: "{CIRCLE_PULL_REQUEST}",
        ..UNKNOWN
    },
    Provider {
        detected_by: "TF_BUILD",
        branch: "{SYSTEM_PULLREQUEST_SOURCEBRANCH}|{BUILD_SOURCEBRANCH}",
        commit: "{BUILD_SOURCEVERSION}",
        run: "{BUILD_BUILDID}",
        url: "{SYSTEM_COLLECTIONURI}{SYSTEM_TEAMPROJECTID}/_build/results?buildId={BUILD_BUILDID}",
        target_branch: "{SYSTEM_PULLREQUEST_TARGETBRANCH}",
        ..UNKNOWN
    },
    Provider {
        detected_by: "BUILDKITE",
        branch: "{BUILDKITE_BRANCH}",
        commit: "{BUILDKITE_COMMIT}",
        run: "{BUILDKITE_BUILD_ID}",
        url: "{BUILDKITE_BUILD_URL}",
        target_branch: "{BUILDKITE_PULL_REQUEST_BASE_BRANCH}",
        default_branch: "{BUILDKITE_PIPELINE_DEFAULT_BRANCH}",
        ..UNKNOWN
    },
    Provider {
        detected_by: "BITBUCKET_BUILD_NUMBER",
        branch: "{BITBUCKET_BRANCH}",
        commit: "{BITBUCKET_COMMIT}",
        run: "{BITBUCKET_BUILD_NUMBER}",
        url: "https://bitbucket.org/{BITBUCKET_REPO_FULL_NAME}/pipelines/results/{BITBUCKET_BUILD_NUMBER}",
        target_branch: "{BITBUCKET_PR_DESTINATION_BRANCH}",
        ..UNKNOWN
    },
    UNKNOWN,
];

type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

fn from_variables(variable: Variables) -> Option<Build> {
    let is_on = |name: &str| variable(name).is_some_and(|value| value != "0" && !value.eq_ignore_ascii_case("false"));
    let provider = PROVIDERS.iter().find(|provider| is_on(provider.detected_by))?;
    let fill = |templates: &str| templates.split('|').find_map(|template| expand(template, variable));
    // GitHub tells the rest only in the file of the event that started the job.
    let event: Value = variable("GITHUB_EVENT_PATH")
        .and_then(|path| serde_json::from_slice(&std::fs::read(path).ok()?).ok())
        .unwrap_or_default();
    let of_event = |pointer: &str| event.pointer(pointer)?.as_str().map(String::from);
    Some(Build {
        branch: fill(provider.branch).and_then(branch_name),
        commit: fill(provider.commit).filter(|commit| commit != "HEAD"),
        commit_url: fill(provider.commit_url),
        ci: true,
        ci_run: fill(provider.run),
        ci_url: fill(provider.url),
        pull_request_url: fill(provider.pull_request_url).or_else(|| of_event("/pull_request/html_url")),
        target_branch: fill(provider.target_branch).and_then(branch_name),
        default_branch: fill(provider.default_branch).or_else(|| of_event("/repository/default_branch")),
        ..Build::default()
    })
}

/// `None` if the template is empty, or one of its variables is not set.
fn expand(template: &str, variable: Variables) -> Option<String> {
    let pieces = template.split(['{', '}']).enumerate();
    let text: Option<String> =
        pieces.map(|(index, piece)| if index % 2 == 1 { variable(piece) } else { Some(piece.into()) }).collect();
    text.filter(|text| !text.is_empty())
}

fn branch_name(reference: String) -> Option<String> {
    let name =
        ["refs/heads/", "origin/"].iter().find_map(|prefix| reference.strip_prefix(prefix)).unwrap_or(&reference);
    (name != "HEAD").then(|| name.to_owned())
}

fn from_git(folder: &Path, check_for_changes: bool) -> Build {
    let git = |args: &[&str]| {
        let output = Command::new("git")
            .arg("--no-optional-locks")
            .args(args)
            .current_dir(folder)
            .stdin(Stdio::null())
            .output()
            .ok()?;
        Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
            .filter(|text| output.status.success() && !text.is_empty())
    };
    let Some(head) = git(&["log", "-1", "--no-show-signature", "--format=%H %s"]) else { return Build::default() };
    let (commit, subject) = head.split_once(' ').unwrap_or((&head, ""));
    Build {
        branch: git(&["symbolic-ref", "--short", "HEAD"]),
        commit: Some(commit.into()),
        commit_subject: Some(subject.into()),
        dirty: check_for_changes && git(&["status", "--porcelain", "--untracked-files=no"]).is_some(),
        default_branch: git(&["symbolic-ref", "--short", "refs/remotes/origin/HEAD"]).and_then(branch_name),
        ..Build::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(variables: &[(&str, &str)]) -> Option<Build> {
        from_variables(&|name| variables.iter().find(|(key, _)| *key == name).map(|(_, value)| (*value).into()))
    }

    #[test]
    fn a_pull_request_has_its_own_branch_and_a_target() {
        let build = with(&[
            ("TF_BUILD", "True"),
            ("BUILD_SOURCEBRANCH", "refs/pull/7/merge"),
            ("SYSTEM_PULLREQUEST_SOURCEBRANCH", "refs/heads/fix/cart"),
            ("SYSTEM_PULLREQUEST_TARGETBRANCH", "refs/heads/main"),
        ])
        .unwrap();
        assert_eq!((build.branch.as_deref(), build.target_branch.as_deref()), (Some("fix/cart"), Some("main")));
        assert_eq!(build.ci_url, None);
    }

    #[test]
    fn ci_can_be_switched_off() {
        assert_eq!(with(&[("CI", "false")]), None);
        assert!(with(&[("CI", "1")]).unwrap().ci);
    }

    #[test]
    fn another_commits_branch_is_not_taken() {
        let at = |commit: &str| Build { commit: Some(commit.into()), ..Build::default() };
        assert_eq!(filled(at("a"), Build { branch: Some("main".into()), ..at("b") }), at("a"));
    }
}
