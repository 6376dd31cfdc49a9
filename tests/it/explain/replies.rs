//! What becomes of a model's text.

use super::provider::{APIS, Provider, says};
use super::{CAPTURED, assert_has, images_and_markup, merged, report_of};
use crate::support::Sandbox;

/// The part below the header, or `None` if the reply was turned down.
fn shown(sandbox: &Sandbox, api: &'static str, reply: &str) -> Option<String> {
    let finished = Provider::start(api, &[says(reply)]).run(sandbox, &["explain", CAPTURED, "--again"], &[]);
    let report = report_of(sandbox, CAPTURED);
    (finished.code == 0).then(|| report.split_once("changes no result.\n\n").unwrap().1.to_owned())
}

#[test]
fn only_the_given_screenshots_are_shown_and_nothing_is_linked() {
    let reply = "\
        ![a](https://elsewhere.test/a.png) ![b](../../attachments/b.png) ![c](screenshot_9.png) ![d][ref]\n\n\
        [ref]: https://elsewhere.test/d.png\n\n\
        <img src=\"https://elsewhere.test/e.png\">\n\n\
        [Click](https://elsewhere.test/f) <a href=\"https://elsewhere.test/g\">here</a>, as the <button> is grey.\n\n\
        \\!\\[h\\](x.png) &lt;img src=x&gt; ww[w](x).plain.test `a`<!-- -->``<b>` ``\n\n\
        ![first](screenshot_1.png) ![again](./screenshot_1.png)";
    let sandbox = merged("v1.66", &[]);
    for api in APIS {
        let body = shown(&sandbox, api, reply).unwrap();
        let (images, markup) = images_and_markup(&body);
        assert!(images.len() == 1 && images[0].starts_with("screenshot_") && markup.is_empty(), "{body}");
        assert!(!body.contains("elsewhere"), "{body}");
        assert_has(&body, &["![Step 2](", "Click here, as the \\<button> is grey.", "`www.plain.test`"]);
    }
}

#[test]
fn ordinary_markdown_keeps_its_shape() {
    let reply = "\
        ## Steps\n\n1. **Open** the *cart*: PASSED\n2. Check `#total`\n   - Expected: 46\n   - Actual: 41\n\n\
        | Step | Status |\n| --- | --- |\n| 1 | PASSED |\n\n> A note\n\n```text\n<b>as it is</b>\n```\n";
    let sandbox = merged("v1.66", &[]);
    assert_eq!(shown(&sandbox, "openai", reply).unwrap(), reply);
    assert_eq!(shown(&sandbox, "openai", &format!("<think>Hm.</think>\n```markdown\n{reply}```")).unwrap(), reply);
}

#[test]
fn a_reply_may_judge_steps_but_not_the_test() {
    let sandbox = merged("v1.66", &[]);
    let claims = [
        "- **Status:** ✅ Passed",
        "## Result\n\nPASSED",
        "## Steps\n1. Open\n\nOverall status: BROKEN",
        "| Item | Value |\n| - | - |\n| Status | PASSED |",
        "## Conclusion\nDespite the error, the test passed.",
    ];
    for reply in claims {
        assert_eq!(shown(&sandbox, "openai", reply), None, "{reply}");
    }
    let fair = [
        "Status: FAILED",
        "## Test Steps\n**Open**\nStatus: PASSED",
        "## Schritte\n### Öffnen\n- Status: PASSED",
        "1. Open\n   - Status: PASSED",
        "Result: passed the first step only. The test passed step 1.",
    ];
    for reply in fair {
        assert!(shown(&sandbox, "openai", reply).is_some(), "{reply}");
    }
}
