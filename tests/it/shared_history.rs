//! Jobs that share a history. `.ci/object-store` runs the test that needs an S3 server.

use std::fs;
use std::io::Write;
use std::process::Command;

use serde_json::Value;

use crate::mock_server::MockServer;
use crate::result_files::{junit, stored_runs};
use crate::support::{Finished, Sandbox, blobs, finish};

/// A fresh CI machine.
struct Job {
    sandbox: Sandbox,
    endpoint: Option<String>,
}

impl Job {
    fn new(remote: &str, endpoint: Option<&str>) -> Self {
        let sandbox = Sandbox::new();
        sandbox.write("runform.yml", format!("remote: '{remote}'"));
        Self { sandbox, endpoint: endpoint.map(Into::into) }
    }

    fn sharing(folder: &Sandbox) -> Self {
        Self::new(folder.root().to_str().unwrap(), None)
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = self.sandbox.command(args);
        if let Some(endpoint) = &self.endpoint {
            let keys = [("AWS_ACCESS_KEY_ID", "testkey"), ("AWS_SECRET_ACCESS_KEY", "testsecret")];
            command.envs(keys).env("AWS_ENDPOINT_URL", endpoint).env("AWS_METADATA_ENDPOINT", endpoint);
        }
        command
    }

    fn run(&self, args: &[&str]) -> Finished {
        finish(&mut self.command(args))
    }

    fn merge(&self, day: u32, passed: bool) -> Finished {
        self.sandbox.write("junit.xml", junit(day, &[("pays", passed)]));
        self.run(&["merge", "junit.xml"]).expect(0)
    }

    fn numbers(&self) -> Vec<u64> {
        stored_runs(&self.sandbox).iter().map(|run| run["number"].as_u64().unwrap()).collect()
    }
}

fn eight_jobs_at_once_all_appear(job: impl Fn() -> Job + Sync) {
    let start = std::sync::Barrier::new(16);
    std::thread::scope(|scope| {
        // Each run is pushed by two jobs, which race for the same objects.
        for day in (1..=8).chain(1..=8) {
            let (job, start) = (job(), &start);
            scope.spawn(move || {
                start.wait();
                let stderr = job.merge(day, true).stderr;
                assert!(!stderr.contains("runform:"), "{stderr}");
            });
        }
    });
    let ninth = job();
    ninth.merge(9, false);
    assert_eq!(ninth.numbers(), [9, 8, 7, 6, 5, 4, 3, 2, 1]);
    assert_eq!(ninth.sandbox.results()["tests"][0]["change"], "new-failure");

    assert!(ninth.run(&["report", "results", "-target=@tr-3"]).expect(1).stderr.contains("runs pull @tr-3"));
    ninth.run(&["render", "@tr-3"]).expect(0);
    assert!(ninth.sandbox.results()["run"]["id"].as_str().unwrap().starts_with("20260303"));
}

#[test]
fn eight_jobs_share_a_folder() {
    let folder = Sandbox::new();
    eight_jobs_at_once_all_appear(|| Job::sharing(&folder));
}

#[test]
#[ignore = "needs an S3 server, which .ci/object-store starts"]
fn eight_jobs_share_a_bucket() {
    let endpoint = std::env::var("RUNFORM_TEST_S3").expect("RUNFORM_TEST_S3 names the server");
    let remote = format!("s3://history/{}", uuid::Uuid::new_v4());
    eight_jobs_at_once_all_appear(|| Job::new(&remote, Some(&endpoint)));

    let refused =
        finish(Job::new(&remote, Some(&endpoint)).command(&["runs", "pull"]).env("AWS_SECRET_ACCESS_KEY", "wrong key"));
    assert!(refused.expect(1).stderr.contains("403"));
}

#[test]
fn pushing_and_pulling_by_hand_keeps_local_numbers() {
    let folder = Sandbox::new();
    let (one, other) = (Job::new("own", None), Job::new("own", None));
    for (job, day) in [(&one, 1), (&one, 3), (&other, 2)] {
        job.merge(day, true);
    }
    let remote = folder.root().to_str().unwrap();
    assert!(one.run(&["runs", "push", "--remote", remote]).expect(0).stderr.contains("pushed 2 runs"));
    assert!(one.run(&["runs", "push", "--remote", remote]).expect(0).stderr.contains("pushed 0 runs"));
    assert!(other.run(&["runs", "pull", "--remote", remote]).expect(0).stderr.contains("pulled 2 runs"));
    assert_eq!(other.numbers(), [3, 1, 2]);
    assert!(other.run(&["report", "results"]).expect(0).stdout.contains("@tr-3"));
    Sandbox::new().run(&["runs", "pull"]).expect(2);
}

#[test]
fn a_later_run_of_another_job_is_not_gated_in_place_of_this_one() {
    let folder = Sandbox::new();
    Job::sharing(&folder).merge(2, true);
    let slower = Job::sharing(&folder);
    slower.merge(1, false);
    slower.run(&["gate"]).expect(4);
}

#[test]
fn all_shards_supersede_some_on_every_machine() {
    let (folder, shards) = (Sandbox::new(), blobs("v1.66"));
    Job::sharing(&folder).run(&["merge", &format!("{shards}/report-1.zip")]).expect(3);
    let (whole, reader) = (Job::sharing(&folder), Job::sharing(&folder));
    whole.run(&["merge", &shards]).expect(0);
    reader.run(&["runs", "pull"]).expect(0);
    for job in [whole, reader] {
        let runs = stored_runs(&job.sandbox);
        assert_eq!((runs.len(), &runs[0]["problems"]), (1, &Value::Array(Vec::new())));
    }
}

#[test]
fn a_merge_pulls_its_window_and_its_baseline() {
    let folder = Sandbox::new();
    let merge_on = |branch: &str, day, passed| {
        let job = Job::sharing(&folder);
        job.sandbox.write("runform.yml", job.sandbox.read("runform.yml") + "\nwindow: 2");
        job.sandbox.write("junit.xml", junit(day, &[("pays", passed)]));
        finish(job.command(&["merge", "junit.xml"]).env("CIRCLECI", "true").env("CIRCLE_BRANCH", branch)).expect(0);
        job
    };
    merge_on("main", 1, false);
    for day in 2..=5 {
        merge_on("other", day, true);
    }
    let last = merge_on("mine", 6, false);
    assert_eq!(last.numbers().len(), 4);
    assert_eq!(last.sandbox.results()["tests"][0]["change"], "still-failing");
}

#[test]
fn what_is_pulled_is_not_trusted() {
    let folder = Sandbox::new();
    for day in 1..=4 {
        Job::sharing(&folder).merge(day, true);
    }
    let objects = |kind| {
        let mut paths: Vec<_> = fs::read_dir(folder.path(kind)).unwrap().map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        paths
    };
    let (outcomes, details) = (objects("outcomes"), objects("detail"));
    let rewrite = |index: usize, change: &dyn Fn(&mut Value)| {
        let (unpacked, path) = (Sandbox::new(), &outcomes[index]);
        zip::ZipArchive::new(fs::File::open(path).unwrap()).unwrap().extract(unpacked.root()).unwrap();
        let mut header = unpacked.json("run.json");
        change(&mut header);
        let mut zip = zip::ZipWriter::new(fs::File::create(path).unwrap());
        let kept = fs::read(unpacked.path("outcomes")).unwrap();
        for (name, bytes) in
            [("run.json", header.to_string().into_bytes()), ("outcomes", kept), ("../../stray", vec![])]
        {
            zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
            zip.write_all(&bytes).unwrap();
        }
        zip.finish().unwrap();
    };
    let first_id = outcomes[0].file_name().unwrap().to_str().unwrap()[..24].to_owned();
    fs::write(&details[0], "no zip").unwrap();
    rewrite(1, &|header| header["supersedes"] = vec![first_id.clone()].into());
    rewrite(2, &|header| header["format"] = 99.into());
    rewrite(3, &|header| header["id"] = "../outside".into());

    let job = Job::sharing(&folder);
    assert!(job.merge(5, true).stderr.contains("upgrade Runform"));
    assert!(job.sandbox.read("runform-report/summary.md").contains("History is missing: 2 runs"));
    assert_eq!(job.numbers(), [3, 2, 1]);
    assert!(!walkdir::WalkDir::new(job.sandbox.root()).into_iter().any(|entry| entry.unwrap().file_name() == "stray"));
    assert!(job.run(&["render", "@tr-1"]).expect(1).stderr.contains(&first_id));
}

#[test]
fn reports_are_written_and_say_so_when_the_bucket_is_away() {
    let server = MockServer::answering(500);
    let job = Job::new("s3://history", Some(&server.url));
    let stderr = job.merge(1, true).stderr;
    assert!(stderr.contains("cannot read the shared history") && stderr.contains("runs push"), "{stderr}");
    for file in ["index.html", "summary.md", "results.json"] {
        assert!(job.sandbox.read(&format!("runform-report/{file}")).contains("History is missing"), "{file}");
    }
    assert_eq!(job.numbers(), [1]);
}

#[test]
fn without_credentials_nothing_is_contacted() {
    // It stands in for the metadata service too.
    let server = MockServer::answering(200);
    let job = Job::new("s3://history", Some(&server.url));
    let withheld = [("AWS_ACCESS_KEY_ID", ""), ("AWS_SECRET_ACCESS_KEY", "")];
    assert!(finish(job.command(&["runs", "pull"]).envs(withheld)).expect(1).stderr.contains("instanceCredentials"));
    assert!(server.take().is_empty());
}

#[test]
fn a_key_in_the_address_is_refused_and_not_printed() {
    let stderr = Job::new("s3://name:hunter2@history/a", None).run(&["runs", "pull"]).expect(1).stderr;
    assert!(stderr.contains("s3://bucket/prefix") && !stderr.contains("hunter2"), "{stderr}");
}
