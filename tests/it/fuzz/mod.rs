//! The parsers, fed with seeded damage. A failing test's output ends with its seed.

mod inputs;
mod queries;
mod templates;

use fastrand::Rng;
use itertools::Itertools;
use serde_json::{Value, json};

const ODD_NUMBERS: [&str; 9] =
    ["-1", "0", "1.5", "1e300", "-1e300", "16384", "1048576", "4294967295", "9007199254740991"];
const ODD_TEXTS: [&str; 8] = ["", " ", "é", "İß", "\u{1b}[", "Error: : :\n\nCall log:\n", "../../..", "Fill \"é\""];

/// As many generators as `RUNFORM_FUZZ_ROUNDS` says, or else `rounds`.
fn seeded(rounds: u64) -> impl Iterator<Item = Rng> {
    let rounds = std::env::var("RUNFORM_FUZZ_ROUNDS").map_or(rounds, |rounds| rounds.parse().unwrap());
    (0..rounds).inspect(|seed| println!("seed {seed}")).map(Rng::with_seed)
}

fn jumble(pieces: &[&str], most: usize, rng: &mut Rng) -> String {
    (0..rng.usize(1..=most)).map(|_| *rng.choice(pieces).unwrap()).collect()
}

/// Replaces one value, somewhere inside, with one that its writer would never put there.
fn spoil_json(value: &mut Value, rng: &mut Rng) {
    let mut children = match value {
        Value::Object(members) => members.values_mut().collect_vec(),
        Value::Array(items) => items.iter_mut().collect_vec(),
        _ => Vec::new(),
    };
    if !children.is_empty() && rng.u8(..8) > 0 {
        return spoil_json(children.swap_remove(rng.usize(..children.len())), rng);
    }
    *value = match value {
        Value::Number(_) => serde_json::from_str(rng.choice(ODD_NUMBERS).unwrap()).unwrap(),
        Value::String(_) => json!(rng.choice(ODD_TEXTS)),
        _ => rng.choice([json!(null), json!([]), json!({}), json!([999])]).unwrap(),
    };
}

/// Changes, drops or doubles one element, text or attribute. The XML stays well-formed, so that reading goes on.
fn spoil_xml(xml: &mut String, more_texts: &[&str], rng: &mut Rng) {
    let text = rng.choice([&ODD_NUMBERS, &ODD_TEXTS[..], more_texts]).and_then(|texts| rng.choice(texts));
    let text = quick_xml::escape::escape(text.unwrap().replace('\u{1b}', ""));
    let document = roxmltree::Document::parse(xml).unwrap();
    let Some(node) = rng.choice(document.root_element().descendants().skip(1).collect_vec()) else { return };
    let (range, new) = match (rng.choice(node.attributes()), rng.u8(..6)) {
        (Some(attribute), 0..3) => (attribute.range_value(), text.to_string()),
        (Some(attribute), 3) => (attribute.range(), String::new()),
        _ if !node.is_element() => (node.range(), text.to_string()),
        _ => (node.range(), xml[node.range()].repeat(rng.choice([0, 2]).unwrap())),
    };
    let spoilt = [&xml[..range.start], &new, &xml[range.end..]].concat();
    if roxmltree::Document::parse(&spoilt).is_ok() {
        *xml = spoilt;
    }
}
