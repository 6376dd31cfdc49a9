use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use runform::format::document::{Csv, Html, Json, Markdown, markdown};
use runform::report::Cell;
use serde_json::{Value, json};

use super::sample::*;

const MARKUP: [&str; 30] = [
    "# heading",
    "heading #",
    "> quote",
    "- item",
    "+ item",
    "1. item",
    "2) item",
    "---",
    "***",
    "*a* **b** _c_ __d__",
    "~~gone~~ ~x~",
    "`code` ``more``",
    "``@a``",
    "[text](https://a.example)",
    "![image](x.png)",
    "[^note]",
    "[ ] task",
    "<b>bold</b>",
    "<!-- hidden -->",
    "<https://a.example>",
    "&lt; &#35; &",
    "back\\slash\\",
    "$a$ $$b$$",
    "```",
    "@a|@b",
    "a_@b_ c",
    "https://a.example/`x`*y*\\",
    "[!CAUTION]",
    ":smile: x",
    "a * b < c",
];

/// The text of each paragraph, heading and cell. Fails on anything but text, code spans and line breaks.
fn texts(markdown: &str) -> Vec<String> {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH | Options::ENABLE_FOOTNOTES;
    let (mut all, mut current) = (Vec::new(), String::new());
    for event in Parser::new_ext(markdown, options) {
        match event {
            Event::Text(text) | Event::Code(text) => current += &text,
            Event::InlineHtml(tag) if &*tag == "<br>" => current.push('\n'),
            Event::End(TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::TableCell) => {
                all.push(std::mem::take(&mut current))
            }
            Event::Start(
                Tag::Paragraph | Tag::Heading { .. } | Tag::Table(_) | Tag::TableHead | Tag::TableRow | Tag::TableCell,
            )
            | Event::End(_) => {}
            other => panic!("{other:?} in {markdown}"),
        }
    }
    all
}

#[test]
fn markdown_shows_users_text_as_it_is() {
    for text in AWKWARD.into_iter().chain(MARKUP) {
        for written in [markdown::escape(text), markdown::code(text)] {
            assert_eq!(texts(&written), [text]);
            assert_eq!(texts(&format!("## {written}")), [text]);
            assert_eq!(texts(&format!("| {written} | x |\n|-|-|")), [text, "x"]);
        }
    }
}

#[test]
fn what_github_would_link_is_in_a_code_span() {
    let escaped = markdown::escape(
        "ask @ann or @org/team of #12, a/b#3, GH-4, www.a.example, http://b.example, c@d.example :tada:",
    );
    assert_eq!(
        escaped,
        "ask `@ann` or `@org/team` of `#12`, `a/b#3`, `GH-4`, `www.a.example,` `http://b.example,` `c@d.example` `:tada:`"
    );
}

#[test]
fn a_tag_with_a_value_stays_in_one_piece() {
    assert_eq!(markdown::escape("@owner:ana, @smoke: yes"), "`@owner:ana`, `@smoke`: yes");
}

#[test]
fn ordinary_text_needs_no_escapes() {
    let text = "cart_total.spec.ts:12:5 › adds 2 * 3 items (50% off) & pays > 0 - done!";
    assert_eq!(markdown::escape(text), text);
}

#[test]
fn a_code_block_cannot_be_closed_from_inside() {
    let block = markdown::code_block("```\n# out\n````");
    let events: Vec<_> = Parser::new(&block).collect();
    assert!(
        matches!(&events[..], [Event::Start(Tag::CodeBlock(_)), Event::Text(text), Event::End(_)] if &**text == "```\n# out\n````\n")
    );
}

#[test]
fn markdown_and_html_show_every_block_and_link_only_to_the_web() {
    for page in [render_text(&Markdown, &everything(), None), render_text(&Html, &everything(), None)] {
        for words in SHOWN.into_iter().chain(["Results by day", "84.8%", "https://ci.example/7"]) {
            assert!(page.contains(words), "{words} is not in {page}");
        }
        assert!(!page.contains("javascript:"));
    }
}

#[test]
fn html_keeps_text_inert() {
    let mut data = listing(&["<script>alert('x')</script>\0\x1b[31m\nred"]);
    data.title = "</title><img src=x>".into();
    data.table.rows.push(vec![Cell::link("a", "https://a.example/\"onclick=\"x")]);
    let page = render_text(&Html, &data, None);
    assert!(page.contains("&lt;script&gt;alert(&apos;x&apos;)&lt;/script&gt;<br>red"));
    assert!(!page.contains("<img") && !page.contains("\"onclick"));
}

#[test]
fn json_has_testforms_shape() {
    let json: Value = serde_json::from_str(&render_text(&Json, &three_tests(), None)).unwrap();
    assert_eq!(
        json.as_object().unwrap().keys().collect::<Vec<_>>(),
        ["title", "metrics", "headers", "rows", "metadata"]
    );
    assert_eq!(json["metrics"], json!({"total": 3, "passed": 1, "failed": 1, "broken": 0, "tasa_exito": "66.7%"}));
    assert_eq!(json["rows"][1], json!(["Checkout › applies a coupon", "passed", 850, ""]));
    let json: Value = serde_json::from_str(&render_text(&Json, &everything(), None)).unwrap();
    assert_eq!(json["notices"], json!([{"serious": true, "text": MISSING_SHARD}]));
    assert_eq!(json["sections"][1]["blocks"][0]["series"][0]["values"], json!([93.8, 100.0, 84.8]));
}

#[test]
fn csv_opens_in_a_spreadsheet_without_running_anything() {
    let long = "é".repeat(40_000);
    let texts = ["=SUM(1)", " +1+1", "-cmd|x", "@SUM(1)", "@tc-1", "-", "-4.5", "a,\"b\"\nc\0\x1b[1m", &long];
    let file = render_text(&Csv, &listing(&texts), None);
    let mut reader = csv::Reader::from_reader(file.strip_prefix('\u{feff}').unwrap().as_bytes());
    let read: Vec<String> = reader.records().map(|record| record.unwrap()[0].to_owned()).collect();
    assert_eq!(read[..8], ["'=SUM(1)", "' +1+1", "'-cmd|x", "'@SUM(1)", "@tc-1", "-", "-4.5", "a,\"b\"\nc"]);
    assert!(read[8].contains("characters cut") && read[8].chars().count() < 32_767);
}

#[test]
fn rows_of_any_length_and_empty_reports_render() {
    let mut ragged = listing(&["short"]);
    ragged.table.rows.extend([vec![], vec!["a".into(), 2.into(), Cell::Number(f64::NAN)]]);
    let names = ["md", "json", "csv", "html", "xlsx", "docx"];
    for format in runform::format::built_in().iter().filter(|format| names.contains(&format.name())) {
        for data in [&ragged, &listing(&[]), &Default::default()] {
            assert!(!render(&**format, data, None).unwrap().is_empty());
        }
    }
    assert_eq!(render_text(&Csv, &ragged, None), "\u{feff}Text,,\nshort,,\n,,\na,2,NaN\n");
}

#[test]
fn a_markdown_template_is_filled_once() {
    let mut data = listing(&["${date}"]);
    data.title = "${var.team}".into();
    let template = "\u{feff}# ${ Report.Title }\r\n${date} ${var.team} [CI](${var.url}) ${nope}\r\n${table}\r\n";
    assert_eq!(
        render_text(&Markdown, &data, Some(template)),
        "# `${var.team}`\n04/03/2026 R\\&D \\<Core> [CI](https://ci.example/a_%281%29) ${nope}\n\n| Text |\n| --- |\n| `${date}` |\n\n"
    );
}

#[test]
fn no_template_hides_that_a_run_is_incomplete() {
    let page = render_text(
        &Html,
        &incomplete(),
        Some("<BODY class=a><h1>${var.team}: ${report.metrics.tasa_exito}</h1>${table}"),
    );
    let places = ["<BODY", MISSING_SHARD, "<h1>R&amp;D &lt;Core&gt;: 66.7%</h1>", "<table"]
        .map(|words| page.find(words).unwrap());
    assert!(places.is_sorted());
    assert!(
        render_text(&Markdown, &incomplete(), Some("${title}"))
            .starts_with(&format!("> [!CAUTION]\n> {MISSING_SHARD}"))
    );
    assert_eq!(render_text(&Markdown, &incomplete(), Some("Note: ${notices}")), format!("Note: {MISSING_SHARD}"));
}
