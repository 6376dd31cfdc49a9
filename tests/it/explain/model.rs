//! The model writer: what is sent, to whom, how often, and what stands in when it fails.

use std::time::Duration;

use itertools::Itertools;

use super::provider::{APIS, Behaviour, KEY, Provider, assert_no_key, fails, says};
use super::{CAPTURED, assert_has, images_and_markup, merged, path_of, report_of, reports};
use crate::support::{Sandbox, blobs, finish};

const STANDS_IN: &str = "The built-in report stands in";
const EXPLAIN: &[&str] = &["explain", CAPTURED];

#[test]
fn a_model_reads_the_record_and_its_report_is_kept() {
    for api in APIS {
        let sandbox = merged("v1.66", &[]);
        let results = sandbox.results();
        sandbox.write("runform.yml", "mask: ['hush-\\d+']");
        sandbox.write("utils/format.md", "Write for auditors. hush-123");
        let provider =
            Provider::start(api, &[says("# A title\n## Steps\n2. The total is wrong.\n\n   ![it](screenshot_1.png)")]);
        provider.run(&sandbox, EXPLAIN, &[]).expect(0);

        let call = provider.calls().into_iter().exactly_one().ok().unwrap();
        let parts = &call.body["messages"].as_array().unwrap().last().unwrap()["content"];
        if api == "openai" {
            assert_eq!((&*call.path, &call.body["max_completion_tokens"]), ("/v1/chat/completions", &8192.into()));
            assert_eq!(call.headers["authorization"], format!("Bearer {KEY}"));
            assert!(parts[1]["image_url"]["url"].as_str().unwrap().starts_with("data:image/png;base64,iVBOR"));
        } else {
            assert_eq!((&*call.path, &call.body["max_tokens"]), ("/v1/messages", &8192.into()));
            assert_eq!([&call.headers["x-api-key"], &call.headers["anthropic-version"]], [KEY, "2023-06-01"]);
            assert_eq!(parts[1]["source"]["media_type"], "image/png");
            assert!(parts[1]["source"]["data"].as_str().unwrap().starts_with("iVBOR"));
        }
        let record = [
            "Recorded status:\nFAILED",
            "![Step 2](screenshot_1.png)",
            "Received: \"41.00\"",
            "- paragraph: \"41.00\"",
        ];
        assert_has(parts[2]["text"].as_str().unwrap(), &record);
        assert_has(&call.body.to_string(), &["Write for auditors. [masked]", "**BROKEN**: an error"]);

        let report = report_of(&sandbox, CAPTURED);
        assert_has(&report, &["**Status:** FAILED", "`usual-1`", "1,200 tokens in, 34 out", "2. The total is wrong."]);
        assert!(!report.contains("A title") && !report.contains("Hidden"));
        assert!(path_of(&sandbox, CAPTURED).with_file_name(&images_and_markup(&report).0[0]).is_file());

        provider.run(&sandbox, EXPLAIN, &[]).expect(0);
        provider.run(&sandbox, &["render", "--create-report", "never"], &[]).expect(0);
        assert_eq!((provider.calls().len(), report_of(&sandbox, CAPTURED), sandbox.results()), (1, report, results));
    }
}

#[test]
fn the_built_in_report_stands_in_and_says_why() {
    let sandbox = merged("v1.66", &[]);
    let cases = [
        (fails(401), 1, "401: the key was not accepted"),
        (fails(400), 1, "400: No luck with"),
        (fails(429), 3, "429"),
        (Behaviour::Fails(429, "x-kind", "quota"), 1, "429"),
        (Behaviour::Fails(429, "retry-after", "Fri, 01 Jan 2100 00:00:00 GMT"), 1, "asks for a pause"),
        (fails(503), 3, "503"),
        (Behaviour::Fails(307, "location", "/elsewhere"), 1, "307"),
        (Behaviour::CutsOff, 1, "(1,200 tokens in, 34 out): its reply was cut off"),
        (Behaviour::Refuses, 1, "it refused"),
        (says(" \n"), 1, "its reply is empty"),
        (says("**Status:** PASSED"), 1, "calls the test PASSED, but the recorded status is FAILED"),
        (Behaviour::Hangs, 1, "did not answer within 2.0 s"),
    ];
    for (api, (behaviour, calls, why)) in APIS.into_iter().cartesian_product(cases) {
        let timeout = if matches!(behaviour, Behaviour::Hangs) { "2" } else { "60" };
        let provider = Provider::start(api, &[behaviour]);
        assert_has(
            &provider.run(&sandbox, EXPLAIN, &[("TIMEOUT", timeout)]).expect(1).stderr,
            &["did not write 1 report"],
        );
        let report = report_of(&sandbox, CAPTURED);
        assert_has(&report, &["**Status:** FAILED", STANDS_IN, why, "2. **FAILED** check the total"]);
        assert!(!report.contains("Half a sent"));
        assert_eq!(provider.calls().len(), calls, "{api}: {why}");
    }

    Provider::start("openai", &[says("All told.")]).run(&sandbox, EXPLAIN, &[]).expect(0);
    let failing = Provider::start("openai", &[fails(400)]);
    failing.run(&sandbox, &["explain", CAPTURED, "--again"], &[]).expect(1);
    assert_eq!(failing.calls().len(), 1);
    assert!(report_of(&sandbox, CAPTURED).ends_with("All told.\n"));
}

#[test]
fn a_retry_waits_as_long_as_the_server_asks() {
    for api in APIS {
        let sandbox = merged("v1.66", &[]);
        let provider =
            Provider::start(api, &[Behaviour::Fails(429, "retry-after", "1"), fails(529), says("Third time.")]);
        provider.run(&sandbox, EXPLAIN, &[]).expect(0);
        let calls = provider.calls();
        assert!(calls[1].at - calls[0].at >= Duration::from_secs(1));
        assert_has(&report_of(&sandbox, CAPTURED), &["Third time."]);
    }
}

#[test]
fn failures_get_the_calls_first_and_nothing_is_paid_for_twice() {
    let (sandbox, provider) = (Sandbox::new(), Provider::start("openai", &[says("By the model.")]));
    let merge = ["merge", &blobs("v1.66")];
    provider.run(&sandbox, &merge, &[("MAX_CALLS", "5")]).expect(0);
    let written = reports(&sandbox);
    let by_model = written.values().filter(|report| report.contains("By the model.")).collect_vec();
    assert!(by_model.len() == 5 && by_model.iter().all(|report| report.contains("**Status:** FAILED")));
    assert_has(&report_of(&sandbox, "passes"), &[STANDS_IN, "the limit of 5 calls was reached"]);
    assert!(!report_of(&sandbox, "is marked fixme").contains(STANDS_IN));

    provider.run(&sandbox, &merge, &[]).expect(0);
    assert_eq!((provider.calls().len(), reports(&sandbox)), (5, written));
}

#[test]
fn a_run_inherits_the_reports_of_the_shards_in_it() {
    let (sandbox, provider) = (Sandbox::new(), Provider::start("anthropic", &[says("By the model.")]));
    let (shard, limit) = (format!("{}/report-1.zip", blobs("v1.66")), [("MAX_CALLS", "500")]);
    provider.run(&sandbox, &["merge", &shard], &limit).expect(3);
    provider.run(&sandbox, &["merge", &blobs("v1.66")], &limit).expect(0);
    let prompts = provider.calls().into_iter().map(|call| call.body.to_string()).collect_vec();
    assert!(prompts.iter().all_unique());
    assert!(
        reports(&sandbox)
            .values()
            .all(|report| report.contains("By the model.") || report.contains("**Status:** SKIPPED"))
    );
    provider.run(&sandbox, &["merge", &shard], &limit).expect(3);
    assert!(provider.calls().len() <= prompts.len() + 1, "only a setup test differs between a shard and the run");
}

#[test]
fn an_outage_or_a_wrong_key_stops_the_calls_and_fails_no_merge() {
    for (behaviour, calls) in [(fails(401), 1), (fails(500), 9)] {
        let (sandbox, provider) = (Sandbox::new(), Provider::start("openai", &[behaviour]));
        provider.run(&sandbox, &["merge", &blobs("v1.66")], &[("CONCURRENCY", "1")]).expect(0);
        assert_eq!(provider.calls().len(), calls);
        assert_has(&report_of(&sandbox, "passes"), &[STANDS_IN, "the server answered"]);
    }
}

#[test]
fn calls_at_once_and_the_total_wait_are_limited() {
    let (sandbox, provider) =
        (Sandbox::new(), Provider::start("anthropic", &[Behaviour::SaysAfter(Duration::from_secs(600))]));
    provider.run(&sandbox, &["merge", &blobs("endform")], &[("CONCURRENCY", "2"), ("MAX_WAIT", "3")]).expect(0);
    assert_eq!(provider.calls().len(), 2);
    assert!(
        reports(&sandbox).values().filter(|report| report.contains("the time limit of 3.0 s was reached")).count() > 2
    );
}

#[test]
fn the_project_chooses_among_the_users_models_and_providers() {
    let sandbox = merged("v1.66", &[]);
    let (usual, separate) = (Provider::start("openai", &[says("One.")]), Provider::start("anthropic", &[says("Two.")]));
    let first = format!(
        "\u{feff}provider:\r\n  api: OpenAI\r\n  url: {}/v1/\r\n  apiKey: {KEY}\r\n  model: small\r\n  bestModel: large\r\n",
        usual.url
    );
    let explain = |reporting: &str| {
        sandbox.write("utils/reporting.json", reporting);
        sandbox.run(&["explain", CAPTURED, "--again"]).expect(0)
    };
    sandbox.write(".config/runform/providers.yml", &first);
    for id in ["same-as-runs", "best", "Other-7"] {
        assert_no_key(&sandbox, &explain(&format!(r#"{{"modelId": "{id}"}}"#)));
    }
    assert_has(&explain(r#"{"byomSameAsRuns": false}"#).stderr, &["no `reportProvider`"]);
    let second = format!("reportProvider: {{ api: anthropic, url: '{}/v1', model: own, maxImages: 0 }}", separate.url);
    sandbox.write(".config/runform/providers.yml", first + &second);
    explain(r#"{"byomSameAsRuns": false}"#);

    let models = |provider: &Provider| provider.calls().iter().map(|call| call.body["model"].clone()).collect_vec();
    assert_eq!(models(&usual), ["small", "large", "Other-7"]);
    assert_eq!(models(&separate), ["own"]);
    let call = &separate.calls()[0];
    assert!(!call.headers.contains_key("x-api-key") && !call.body.to_string().contains("base64"));
}

#[test]
fn nothing_is_sent_unless_the_user_has_set_up_a_provider_for_runform() {
    let provider = Provider::start("openai", &[says("Never.")]);
    let described = format!(r#"{{"provider": {{"api": "openai", "url": "{}", "model": "m"}}}}"#, provider.url);
    for (file, code) in [("utils/reporting.json", 1), ("runform.yml", 1), ("providers.yml", 0), ("plans/smoke.yaml", 0)]
    {
        let sandbox = Sandbox::new();
        sandbox.write(file, &described);
        let others =
            [("OPENAI_BASE_URL", &*provider.url), ("OPENAI_API_KEY", KEY), ("ANTHROPIC_BASE_URL", &provider.url)];
        finish(sandbox.command(&["merge", &blobs("endform"), "--plan", "smoke"]).envs(others)).expect(code);
    }
    assert!(provider.calls().is_empty());
}

#[test]
fn the_stored_key_goes_only_to_the_stored_address_and_into_no_message() {
    let (sandbox, provider) = (merged("v1.66", &[]), Provider::start("openai", &[says("Fine.")]));
    sandbox.write(".config/runform/providers.yml", format!("provider:\n  apiKey: {KEY}\n"));
    provider.run(&sandbox, EXPLAIN, &[("API_KEY", "")]).expect(0);
    assert!(!provider.calls()[0].headers.contains_key("authorization"));

    for (content, told) in [
        ("provider:\n  apiKey: 'KEY\n api", "is not valid YAML"),
        ("provider: KEY", "must hold"),
        ("provider:\n  apiKey: KEY", "`api` is missing"),
    ] {
        sandbox.write(".config/runform/providers.yml", content.replace("KEY", KEY));
        let finished = sandbox.run(&["merge", &blobs("endform")]).expect(0);
        assert_has(&finished.stderr, &["providers.yml", told]);
        assert_no_key(&sandbox, &finished);
    }
}
