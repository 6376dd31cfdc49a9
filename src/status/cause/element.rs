//! Failures over an element that is missing, covered, ambiguous or not ready.

use super::place::Place;
use super::{cause, wording};
use crate::model::Cause;
use crate::status::evidence::Evidence;

pub fn cause_of(evidence: &Evidence, place: Option<&Place>) -> Option<Cause> {
    let locator = locator(evidence)?;
    if let Some(cover) = cover(evidence) {
        return Some(cause(
            ["covered", &wording::without_ids(cover)],
            None,
            &format!("{cover} covers what tests act on"),
        ));
    }
    let trouble = trouble(evidence)?;
    let title = format!("{locator} {trouble}");
    Some(match place {
        Some(place) if !is_fixed(locator, place) || !is_specific(locator) => {
            cause([trouble, &subject(evidence, Some(place))], Some(place), &title)
        }
        Some(_) => cause([trouble, &pattern!(r"\.(first|last|nth)\(-?\d*\)").replace_all(locator, "")], None, &title),
        None => cause([trouble, &wording::without_ids(locator)], None, &title),
    })
}

/// What tells apart the elements that one line acts on, where that line is handed whole locators: their heads.
pub fn subject(evidence: &Evidence, place: Option<&Place>) -> String {
    let is_built_here = |place: &Place| pattern!(r#"getBy\w+\(|\$\{|['"] ?\+"#).is_match(&place.lines_up_to_it());
    let Some(locator) = locator(evidence).filter(|_| !place.is_some_and(is_built_here)) else { return String::new() };
    let head = pattern!(r"^(?:(?:getByRole|getByTestId|locator)\('[#.]?[\w-]*|\w+)").find(locator);
    // Only the first word of an id or a class, and not one that was generated.
    let head = head.and_then(|head| head.as_str().split(['-', '_']).next()).unwrap_or_default();
    wording::without_ids(head)
}

fn locator<'a>(evidence: &'a Evidence) -> Option<&'a str> {
    if evidence.is_from_expect()
        && let Some(locator) = evidence.matcher_lines().find_map(|line| line.strip_prefix("Locator:"))
    {
        return Some(locator.trim());
    }
    let waiting = pattern!(r"(?m)^\s*(?:- )?waiting for ((?:locator|frameLocator|getBy\w+)\(.*\))(?: to be \w+)?$");
    Some(waiting.captures(evidence.message())?.get(1)?.as_str())
}

/// The opening tag of what took the last click, unless any element could have that tag.
fn cover<'a>(evidence: &'a Evidence) -> Option<&'a str> {
    evidence.call()?;
    let line = evidence.message().lines().rev().find_map(|line| line.strip_suffix(" intercepts pointer events"))?;
    let element = line.rsplit_once("> from ").map_or(line, |(_, container)| container);
    let tag = &element[element.find('<')?..];
    Some(&tag[..=tag.find('>')?]).filter(|tag| tag.contains(' '))
}

/// `None` for an assertion that found its element, and for an action that failed for another reason.
fn trouble(evidence: &Evidence) -> Option<&'static str> {
    let says =
        |words: &str| evidence.message().lines().any(|line| line.trim_start_matches([' ', '-']).starts_with(words));
    if evidence.matcher_lines().any(|line| line.contains("Error: strict mode violation: "))
        || evidence.statement().starts_with("strict mode violation: ")
    {
        return Some("matches several elements");
    }
    if evidence.is_from_expect() {
        let is_missing = pattern!(r"(?m)^(Error: element\(s\) not found|Received[ \w]*: +<element\(s\) not found>)$");
        return is_missing.is_match(evidence.message()).then_some("was not found");
    }
    let (_, said) = evidence.call()?;
    if !pattern!(r"^(Timeout \d|Test timeout|Test ended)").is_match(said) {
        return None;
    }
    Some(match evidence.message().contains("locator resolved to ") {
        false => "was not found",
        true if says("element is not enabled") => "stayed disabled",
        true if says("element is not visible") => "stayed hidden",
        true => "never became ready",
    })
}

/// Whether this line always means this element: the locator is written out here, or is a page object's field.
fn is_fixed(locator: &str, place: &Place) -> bool {
    let bare = |code: &str| code.replace(['"', '`'], "'").replace(['\\', ' ', '\n'], "");
    let source = bare(&place.lines_up_to_it());
    let mut literals =
        pattern!(r"'(?:[^'\\]|\\.)*'|/(?:[^/\\]|\\.)+/").find_iter(locator).map(|literal| bare(literal.as_str()));
    let field = pattern!(r"^await (?:expect(?:\.soft)?\(\w+((?:\.\w+)+)[,)]|\w+((?:\.\w+)+)\.\w+\([^()]*\);?$)")
        .captures(place.line());
    let field = field.and_then(|found| found.get(1).or(found.get(2)));
    field.is_some_and(|field| !pattern!(r"(?i)(page|frame)$").is_match(field.as_str()))
        || literals.all(|literal| source.contains(&format!("({literal}")) || source.contains(&format!(":{literal}")))
}

/// A bare tag or role is another element on every page.
fn is_specific(locator: &str) -> bool {
    !pattern!(r"^(?:locator|getByRole)\('\w+'(?:, \{ level: \d \})?\)(?:\.(?:first|last|nth)\(-?\d*\))?$")
        .is_match(locator)
}
