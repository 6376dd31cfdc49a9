//! Builds small blob reports, for situations that the recorded ones do not hold.

use std::io::{Cursor, Write};

use serde_json::{Value, json};
use zip::write::SimpleFileOptions;

pub const START: i64 = 1_790_000_000_000;

#[derive(Clone)]
pub struct Blob {
    pub metadata: Value,
    pub config: Value,
    /// File and title.
    planned: Vec<(String, String)>,
    pub events: Vec<Value>,
    pub entries: Vec<(String, Vec<u8>)>,
    start: i64,
    clock: i64,
}

pub fn id_of(title: &str) -> String {
    format!("{:020x}-{:020x}", 0, xxhash_rust::xxh3::xxh3_64(title.as_bytes()))
}

impl Blob {
    /// Starts this many seconds after [`START`].
    pub fn at(seconds: i64) -> Self {
        let start = START + seconds * 1000;
        Self {
            metadata: json!({ "version": 2, "userAgent": "Playwright/1.66.1 (x64; debian 12) node/20.20", "pathSeparator": "/" }),
            config: json!({ "rootDir": "/ci/shop/tests", "configFile": "../playwright.config.ts", "metadata": {} }),
            planned: Vec::new(),
            events: Vec::new(),
            entries: Vec::new(),
            start,
            clock: start,
        }
    }

    pub fn shard(mut self, current: u32, total: u32) -> Self {
        self.metadata["shard"] = json!({ "current": current, "total": total });
        self
    }

    pub fn root(mut self, root: &str) -> Self {
        self.config["rootDir"] = root.into();
        self
    }

    pub fn bot(mut self, name: &str) -> Self {
        self.metadata["name"] = name.into();
        self
    }

    pub fn on_windows(mut self) -> Self {
        self.metadata["userAgent"] = "Playwright/1.66.1 (x64; windows 10.0) node/20.20".into();
        self.metadata["pathSeparator"] = "\\".into();
        self.config["configFile"] = "..\\playwright.config.ts".into();
        self.root("D:\\a\\shop\\tests")
    }

    pub fn passes(self, title: &str) -> Self {
        self.test(title, &[json!({})])
    }

    pub fn fails(self, title: &str) -> Self {
        self.test(title, &[failure()])
    }

    /// A test in a file of its own. Each attempt is laid over a passed result.
    pub fn test(mut self, title: &str, attempts: &[Value]) -> Self {
        let separator = self.metadata["pathSeparator"].as_str().unwrap();
        self.planned.push((
            format!("shop{separator}{:x}.spec.ts", xxhash_rust::xxh3::xxh3_64(title.as_bytes()) % 0xffff),
            title.into(),
        ));
        for (retry, attempt) in attempts.iter().enumerate() {
            let (test_id, id) = (id_of(title), format!("result-{}", self.clock));
            let retry = attempt.get("retry").cloned().unwrap_or(retry.into());
            let start = json!({ "id": id, "retry": retry, "parallelIndex": 0, "startTime": self.clock });
            self.events.push(json!({ "method": "onTestBegin", "params": { "testId": test_id, "result": start } }));
            for event in attempt["events"].as_array().into_iter().flatten() {
                let mut event = event.clone();
                event["params"]["resultId"] = id.clone().into();
                self.events.push(event);
            }
            let mut result = json!({ "id": id, "status": "passed", "duration": 10, "errors": [] });
            result.as_object_mut().unwrap().extend(attempt.as_object().unwrap().clone());
            let test = json!({ "testId": test_id, "expectedStatus": "passed", "timeout": 30000 });
            self.events.push(json!({ "method": "onTestEnd", "params": { "test": test, "result": result } }));
            self.clock += 20;
        }
        self
    }

    pub fn lines(&self) -> String {
        let file = |(file, title): &(String, String)| json!({ "title": file, "entries": [{ "testId": id_of(title), "title": title, "location": { "file": file, "line": 3 } }] });
        let head = [
            json!({ "method": "onBlobReportMetadata", "params": self.metadata }),
            json!({ "method": "onConfigure", "params": { "config": self.config } }),
            json!({ "method": "onProject", "params": { "project": { "name": "desktop", "suites": self.planned.iter().map(file).collect::<Vec<_>>() } } }),
            json!({ "method": "onBegin" }),
        ];
        let result = json!({ "status": "passed", "startTime": self.start, "duration": self.clock - self.start });
        let end = json!({ "method": "onEnd", "params": { "result": result } });
        head.iter().chain(&self.events).chain([&end]).map(|event| format!("{event}\n")).collect()
    }

    pub fn zip(&self) -> Vec<u8> {
        let events = ("report.jsonl".to_owned(), self.lines().into_bytes());
        zip_of(self.entries.iter().chain([&events]).map(|(name, bytes)| (name.as_str(), &bytes[..])))
    }
}

pub fn failure() -> Value {
    json!({ "status": "failed", "errors": [{ "message": "Error: expect(received).toBe(expected)\n\nExpected: 1\nReceived: 2" }] })
}

pub fn zip_of<'a>(entries: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        zip.start_file(name, SimpleFileOptions::default().compression_level(Some(2))).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}
