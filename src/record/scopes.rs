//! Which suite and environment each part of a run belongs to, and which shards are missing.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use itertools::Itertools;

use crate::model::{Begin, Route};

/// Tests with one id are the same test only within a scope.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Scope {
    pub suite: Option<Arc<str>>,
    pub environment: Option<Arc<str>>,
}

/// One scope for each of `begins`.
pub fn of(begins: &[&Begin], named_suite: Option<&str>) -> Vec<Scope> {
    // A JUnit file does not say where it ran, and must not change the keys of the tests beside it.
    let located = begins.iter().copied().filter(|begin| !begin.root.is_empty()).collect_vec();
    let environments = environments(&located);
    let mut names = suites(&located, &environments).into_iter().zip(environments);
    let scope = |(suite, environment): (Option<String>, String)| Scope {
        suite: Some(named_suite.into_iter().chain(suite.as_deref()).join("/"))
            .filter(|name| !name.is_empty())
            .map(Into::into),
        environment: Some(environment).filter(|name| !name.is_empty()).map(Into::into),
    };
    begins
        .iter()
        .map(|begin| (!begin.root.is_empty()).then(|| names.next()).flatten().unwrap_or_default())
        .map(scope)
        .collect()
}

/// Bot name and config tags; the operating system too, where that is all that tells two runs of a test apart.
fn environments(begins: &[&Begin]) -> Vec<String> {
    let name = |begin: &Begin| {
        begin.bot_name.iter().chain(&begin.config_tags).map(|name| name.trim_start_matches('@')).unique().join(" ")
    };
    let mut names = begins.iter().map(|begin| name(begin)).collect_vec();
    let namesakes = (0..begins.len()).into_group_map_by(|index| name(begins[*index]));
    for members in namesakes.into_values() {
        let group = members.iter().map(|index| begins[*index]).filter(|begin| begin.system.is_some()).collect_vec();
        if !are_one_split(&group, |begin| begin.system.as_deref().unwrap_or_default()) {
            for index in members {
                let both = [name(begins[index])].into_iter().chain(begins[index].system.clone());
                names[index] = both.filter(|name| !name.is_empty()).join(" ");
            }
        }
    }
    names
}

/// Whether blobs that differ in some respect are nonetheless pieces of one run: no shard comes in two kinds.
fn are_one_split(begins: &[&Begin], respect: fn(&Begin) -> &str) -> bool {
    let of_one_endform_run =
        begins.iter().map(|begin| &begin.endform_report_url).all_equal_value().is_ok_and(Option::is_some);
    let of_one_total = begins
        .iter()
        .map(|begin| begin.shard.map(|shard| shard.total))
        .all_equal_value()
        .is_ok_and(|total| total.is_some());
    let shards_differ =
        || begins.iter().map(|begin| (begin.shard, respect(begin))).unique().map(|(shard, _)| shard).all_unique();
    begins.iter().map(|begin| respect(begin)).all_equal() || of_one_endform_run || (of_one_total && shards_differ())
}

/// Groups roots by their shortest ending that leaves each group one suite, and names them by where they differ.
fn suites(begins: &[&Begin], environments: &[String]) -> Vec<Option<String>> {
    let ending = |begin: &Begin, length: usize| begin.root.rsplit('/').take(length).map(String::from).collect_vec();
    let separates = |length: &usize| {
        let groups =
            begins.iter().zip(environments).map(|(begin, environment)| ((environment, ending(begin, *length)), *begin));
        groups.into_group_map().values().all(|group| are_one_split(group, |begin| &begin.root))
    };
    let deepest = begins.iter().map(|begin| begin.root.split('/').count()).max().unwrap_or(0);
    let length = (0..deepest).find(separates).unwrap_or(deepest);
    let endings = begins.iter().map(|begin| ending(begin, length)).collect_vec();
    let shared = (0..length).take_while(|level| endings.iter().map(|ending| ending.get(*level)).all_equal()).count();
    endings
        .iter()
        .map(|ending| Some(ending.iter().skip(shared).rev().join("/")).filter(|name| !name.is_empty()))
        .collect()
}

/// One message for each split that lacks shards. A live shard is whole by itself.
pub fn missing_shards(begins: &[&Begin], scopes: &[Scope]) -> Vec<String> {
    const LISTED: usize = 20;
    let mut splits: BTreeMap<(&Scope, u32), (BTreeSet<u32>, bool)> = BTreeMap::new();
    for (begin, scope) in begins.iter().zip(scopes) {
        if let Some(shard) = begin.shard {
            let (present, all_live) = splits.entry((scope, shard.total)).or_insert((BTreeSet::new(), true));
            present.insert(shard.current);
            *all_live &= begin.route == Route::Live;
        }
    }
    let message = |((scope, total), (present, all_live)): ((&Scope, u32), (BTreeSet<u32>, bool))| {
        let missing = (1..=total).filter(|shard| !present.contains(shard)).take(LISTED + 1).collect_vec();
        let mut list = missing.iter().take(LISTED).join(", ");
        list += if missing.len() > LISTED { " and more" } else { "" };
        let place = scope.suite.iter().chain(&scope.environment).join(", ");
        let place = if place.is_empty() { place } else { format!(" ({place})") };
        match missing.len() {
            _ if all_live && present.len() == 1 => None,
            0 => None,
            1 => Some(format!("Shard {list} of {total} is missing{place}")),
            _ => Some(format!("Shards {list} of {total} are missing{place}")),
        }
    };
    splits.into_iter().filter_map(message).collect()
}
