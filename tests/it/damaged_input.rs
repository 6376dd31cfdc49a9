//! Missing and damaged input is named, and the rest is reported.

use std::fs;

use crate::support::{Sandbox, blobs};

fn shard(number: u32) -> Vec<u8> {
    fs::read(format!("{}/report-{number}.zip", blobs("v1.66"))).unwrap()
}

#[test]
fn a_missing_shard_is_named_in_every_report() {
    let sandbox = Sandbox::new();
    sandbox.write("blobs/report-1.zip", shard(1));
    sandbox.write("blobs/report-3.zip", shard(3));
    let merged = sandbox.run(&["merge", "blobs"]).expect(3);
    assert_eq!(merged.stdout, "");
    assert_eq!(sandbox.results()["run"]["complete"], false);
    assert!(merged.stderr.contains("Shard 2 of 3 is missing"), "{}", merged.stderr);
    for file in ["index.html", "summary.md", "results.json", "junit.xml"] {
        assert!(sandbox.read(&format!("runform-report/{file}")).contains("Shard 2 of 3 is missing"), "{file}");
    }
}
