//! Killed processes, racing merges and disks that refuse.

use std::process::Stdio;
use std::time::Instant;

use runform::store::Store;

use crate::blob::Blob;
use crate::support::{Sandbox, blobs};

/// Opens every stored run whole, and returns their sizes.
fn sizes_of_runs(sandbox: &Sandbox) -> Vec<usize> {
    let store = Store::of(sandbox.root());
    let listing = store.list().unwrap();
    assert_eq!(listing.damaged, Vec::<String>::new());
    let size = |id: &str| {
        let run = store.open(id).unwrap();
        let mut details = run.details.reader();
        run.tests.iter().flat_map(|test| &test.attempts).for_each(|attempt| drop(details.get(attempt.detail).unwrap()));
        assert_eq!(store.outcomes(id).unwrap().len(), run.tests.len());
        run.tests.len()
    };
    listing.runs.iter().map(|run| size(&run.id)).collect()
}

#[test]
fn eight_merges_at_once_all_arrive_once() {
    let sandbox = Sandbox::new();
    for run in 0..6 {
        sandbox.write(&format!("{run}.zip"), Blob::at(run * 60).passes("a").fails("b").zip());
    }
    let start = |run: i64| sandbox.command(&["merge", &format!("{run}.zip")]).stderr(Stdio::null()).spawn().unwrap();
    for mut merge in [0, 1, 2, 3, 4, 5, 0, 1].map(start) {
        assert!(merge.wait().unwrap().success());
    }
    assert_eq!(sizes_of_runs(&sandbox), [2; 6]);
    let mut numbers: Vec<u32> = Store::of(sandbox.root()).list().unwrap().runs.iter().map(|run| run.number).collect();
    numbers.sort();
    assert_eq!(numbers, [1, 2, 3, 4, 5, 6]);
    let id = sandbox.results()["run"]["id"].as_str().unwrap().to_owned();
    assert!(sandbox.read("runform-report/index.html").contains(&id), "the folder holds one run's files");
}

#[test]
fn a_merge_killed_at_any_point_leaves_a_store_and_a_folder_that_work() {
    const POINTS: u32 = 24;
    let input = blobs("v1.66");
    let whole = Sandbox::new();
    let began = Instant::now();
    whole.run(&["merge", &input]).expect(0);
    let (duration, expected) = (began.elapsed(), whole.results());

    for point in 0..POINTS {
        let sandbox = Sandbox::new();
        let mut merge = sandbox.command(&["merge", &input]).stderr(Stdio::null()).spawn().unwrap();
        std::thread::sleep(duration * point / POINTS);
        merge.kill().unwrap();
        merge.wait().unwrap();
        assert!(matches!(sizes_of_runs(&sandbox)[..], [] | [105]), "{point}");
        if sandbox.path("runform-report/index.html").exists() {
            assert_eq!(sandbox.results(), expected, "{point}");
        }

        sandbox.run(&["merge", &input]).expect(0);
        assert_eq!((sizes_of_runs(&sandbox), sandbox.results()), (vec![105], expected.clone()), "{point}");
        assert_eq!(
            sandbox.json(".testform/results/testform.state")["resources"],
            whole.json(".testform/results/testform.state")["resources"]
        );
    }
}

/// A limit on file size makes writes fail as a full disk does, at a different place for each limit.
#[cfg(unix)]
#[test]
fn a_full_disk_is_an_error_that_loses_no_stored_run() {
    for blocks in [0, 1, 8, 40, 120] {
        let sandbox = Sandbox::new();
        sandbox.run(&["merge", &blobs("rerun")]).expect(0);
        let limited = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" merge \"$1\"");
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &limited, env!("CARGO_BIN_EXE_runform"), &blobs("v1.66")]).current_dir(sandbox.root());
        let stderr = crate::support::finish(&mut shell).expect(1).stderr;
        assert!(stderr.contains("File too large") && stderr.contains(sandbox.root().to_str().unwrap()), "{stderr}");
        assert!(sizes_of_runs(&sandbox).contains(&3));

        sandbox.run(&["merge", &blobs("v1.66")]).expect(0);
        assert_eq!(sizes_of_runs(&sandbox).iter().sum::<usize>(), 108);
    }
}

#[test]
fn a_folder_that_cannot_be_written_loses_no_result() {
    let sandbox = Sandbox::new();
    sandbox.write("taken", "a file where the folder should be");
    assert!(sandbox.run(&["merge", &blobs("rerun"), "--out", "taken/report"]).expect(1).stderr.contains("taken"));
    sandbox.run(&["render"]).expect(0);
    assert_eq!(sandbox.results()["counts"]["total"], 3);
}
