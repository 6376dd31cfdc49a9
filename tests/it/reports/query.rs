use serde_json::json;

use super::{column, record, report, shop, titles};

#[test]
fn filters_select_by_every_key() {
    let sandbox = shop();
    for (filter, expected) in [
        ("status=failed", "removes refunds wobbles"),
        ("STATUS=Passed", "adds pays"),
        ("status=broken,warning", "pays refunds"),
        ("verdict=failed", "removes wobbles"),
        ("status!=passed,failed", "gifts"),
        ("tag=smoke", "adds removes"),
        ("label=@smok", ""),
        ("project=chromium", "adds removes refunds gifts wobbles"),
        ("file=gift", "gifts wobbles"),
        ("environment=staging", "refunds"),
        ("quarantined=true", "wobbles"),
        ("owner=ZOË,ana", "adds pays"),
        ("severity=crit", "removes"),
        ("issue=example.com", "removes"),
        ("requirement=shop-1", "adds removes"),
        ("refund", "refunds"),
        ("status=", "adds removes pays refunds gifts wobbles"),
    ] {
        assert_eq!(titles(&sandbox, &["-filter", filter]), expected, "{filter}");
    }
    assert_eq!(titles(&sandbox, &["-filter=status=failed", "--filter", "quarantined != yes"]), "removes refunds");
}

#[test]
fn targets_name_files_folders_and_cases() {
    let sandbox = shop();
    for (target, expected) in [
        ("shop/cart.spec.ts", "adds removes"),
        ("./e2e/shop/", "adds removes"),
        ("e2e\\pay\\Card.spec.ts", "pays refunds"),
        ("gift", "gifts wobbles"),
        ("cart.spec.ts:9", "removes"),
        ("TC-01", "adds"),
    ] {
        assert_eq!(titles(&sandbox, &["-target", target]), expected, "{target}");
    }
    assert_eq!(titles(&sandbox, &["-target=cart", "-target=gift", "-filter=status=failed"]), "removes wobbles");
    let id = &column(&report(&sandbox, &["testcase-summary"]), "ID")[2];
    assert_eq!(titles(&sandbox, &["-target", id]), "pays");
}

#[test]
fn targets_name_runs_and_plans() {
    let sandbox = crate::support::Sandbox::new();
    for (day, plan, title) in [(1, None, "old"), (2, Some("Nightly"), "night"), (3, None, "new")] {
        record(&sandbox, day, json!({"plan": plan}), json!([{"title": title, "status": "passed"}]));
    }
    assert_eq!(titles(&sandbox, &[]), "new night");
    assert_eq!(column(&report(&sandbox, &["results"]), "Test"), ["new"]);
    assert_eq!(column(&report(&sandbox, &["results", "-target=nightly"]), "Test"), ["night"]);
    let oldest = runform::store::Store::of(sandbox.root()).find("@tr-1").unwrap().id;
    for (target, expected) in [("latest", "new"), ("@tr-1", "old"), (&oldest, "old"), ("@tp-nightly", "night")] {
        assert_eq!(titles(&sandbox, &["-target", target]), expected, "{target}");
    }
    assert_eq!(titles(&sandbox, &["-target=@tr-1", "-target=tr-2"]), "night old");
    assert_eq!(titles(&sandbox, &["-filter=testrun=@tr-3"]), "new");
}

#[test]
fn a_slip_is_named_with_the_nearest_choice() {
    let sandbox = shop();
    sandbox.write("letter.docx", "");
    sandbox.write("team.state", "{");
    for (args, code, expected) in [
        (&["covrage"][..], 2, "unknown report `covrage`; did you mean `coverage`?"),
        (&["raw", "-format=xslx"], 2, "unknown format `xslx`; did you mean `xlsx`?"),
        (&["raw", "-filter=stauts=failed"], 2, "unknown filter key `stauts`; did you mean `status`?"),
        (&["raw", "-filter=isue=7"], 2, "did you mean `issue`?"),
        (&["raw", "-filter=status=faild"], 2, "`faild`; did you mean `failed`?"),
        (&["raw", "-groupBy=onwer"], 2, "unknown group key `onwer`; did you mean `owner`?"),
        (&["raw", "-fields=severty"], 2, "unknown field `severty`; did you mean `severity`?"),
        (&["raw", "-target=shop/crat.spec.ts"], 1, "did you mean `shop/cart.spec.ts`?"),
        (&["raw", "-target=@tr-7"], 1, "unknown target `@tr-7`; did you mean `@tr-1`?"),
        (&["raw", "-template=leter.docx"], 1, "the template leter.docx does not exist; did you mean letter.docx?"),
        (&["raw", "-state=taem.state"], 1, "the state taem.state does not exist; did you mean team.state?"),
        (&["raw", "-state=team.state"], 1, "team.state is not a Testform state"),
        (&["raw", "-format=csv", "-template=letter.docx"], 2, "takes no template"),
        (&["coverage", "-format=junit"], 2, "for reports of test results"),
        (&["raw", "-var=team"], 2, "team=VALUE"),
    ] {
        let finished = sandbox.run(&[&["report", "-out=out.txt"], args].concat()).expect(code);
        assert!(finished.stderr.contains(expected), "{}", finished.stderr);
        assert!(!sandbox.path("out.txt").exists());
    }
}

#[test]
fn groups_lead_the_rows_and_get_their_own_counts() {
    let sandbox = shop();
    let by_owner = report(&sandbox, &["results", "-group-by=owner", "-filter=status=passed"]);
    assert_eq!(
        (column(&by_owner, "Owner"), column(&by_owner, "Test")),
        (vec!["ana".into(), "Zoë".into()], vec!["pays".into(), "adds".into()])
    );
    assert_eq!(by_owner["sections"][1]["blocks"][0]["rows"][0], json!(["ana", 1, 0, 0, 1, 0, 0, "100%"]));
    let by_module = report(&sandbox, &["testrun-summary", "-groupBy=module"]);
    assert_eq!([column(&by_module, "Module"), column(&by_module, "Total")], [["pay", "shop"], ["4", "2"]]);
}
