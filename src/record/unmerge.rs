//! Cuts what `playwright merge-reports` joined back into the blobs that it was made of.

use std::collections::VecDeque;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::part::Part;
use crate::model::{Begin, End, Key, PlannedProject, Route};

/// `blobs` are the names and headers of the original blobs, if they are known.
pub fn split(mut whole: Part, blobs: Vec<(String, Begin)>) -> Vec<Part> {
    let is_merged = |begin: &mut Begin| {
        begin.route == Route::Replay || !begin.projects.iter().map(|project| &project.name).all_unique()
    };
    let Some(begin) = whole.begin.take_if(is_merged) else { return vec![whole] };
    let mut parts = by_headers(&begin, blobs).unwrap_or_else(|| by_projects(begin, &whole.name));

    let planned = parts.iter().enumerate().flat_map(|(index, part)| {
        part.begin
            .iter()
            .flat_map(|begin| &begin.projects)
            .flat_map(|project| &project.tests)
            .map(move |test| (test.id.clone(), index))
    });
    let part_of: HashMap<String, usize> = planned.collect();
    for tried in whole.tries {
        parts[part_of.get(&tried.test_id).copied().unwrap_or(0)].tries.push(tried);
    }
    parts.iter_mut().for_each(|part| part.end = Some(End::default()));
    (parts[0].end, parts[0].errors, parts[0].damage) = (whole.end, whole.errors, whole.damage);
    parts
}

/// Each header, with the ids that the merge gave its tests. `None` unless they account for every project.
fn by_headers(merged: &Begin, mut blobs: Vec<(String, Begin)>) -> Option<Vec<Part>> {
    let identity = |project: &PlannedProject| {
        Key::of([&*project.name].into_iter().chain(project.tests.iter().map(|test| test.original_id()).sorted()))
    };
    // The merge's own order, which decides between blobs that list the same tests.
    blobs.sort_by_cached_key(|(name, begin)| {
        (
            begin.bot_name.as_ref().map(|bot| bot.to_lowercase()),
            begin.shard.map(|shard| shard.current),
            name.to_lowercase(),
        )
    });
    let mut unmatched: HashMap<Key, VecDeque<(usize, usize)>> = HashMap::default();
    for (blob, (_, begin)) in blobs.iter().enumerate() {
        for (index, project) in begin.projects.iter().enumerate().filter(|(_, project)| !project.tests.is_empty()) {
            unmatched.entry(identity(project)).or_default().push_back((blob, index));
        }
    }
    for project in merged.projects.iter().filter(|project| !project.tests.is_empty()) {
        let tags = &project.tests[0].tags;
        let fits = |begin: &Begin| {
            let mut expected =
                begin.bot_name.iter().map(|bot| format!("@{bot}")).chain(begin.config_tags.iter().cloned());
            expected.all(|tag| tags.iter().any(|has| **has == tag))
        };
        let candidates = unmatched.get_mut(&identity(project))?;
        let position = candidates.iter().position(|(blob, _)| fits(&blobs[*blob].1)).unwrap_or(0);
        let (blob, index) = candidates.remove(position)?;
        let merged_ids: HashMap<&str, &String> =
            project.tests.iter().map(|test| (test.original_id(), &test.id)).collect();
        for test in &mut blobs[blob].1.projects[index].tests {
            test.id = (*merged_ids.get(test.original_id())?).clone();
        }
    }
    if blobs.is_empty() || unmatched.values().any(|left| !left.is_empty()) {
        return None;
    }
    let parts = blobs.into_iter().map(|(name, mut begin)| {
        begin.endform_report_url = begin.endform_report_url.or_else(|| merged.endform_report_url.clone());
        Part { begin: Some(begin), ..Part::named(name) }
    });
    Some(parts.flat_map(|part| split(part, Vec::new())).sorted_by(|a, b| a.name.cmp(&b.name)).collect())
}

/// Without headers, a blob is taken to end where a project's name comes up again.
fn by_projects(mut merged: Begin, name: &str) -> Vec<Part> {
    let mut groups: Vec<Vec<PlannedProject>> = vec![Vec::new()];
    for project in std::mem::take(&mut merged.projects) {
        match groups.last_mut().filter(|group| group.iter().all(|other| other.name != project.name)) {
            Some(group) => group.push(project),
            None => groups.push(vec![project]),
        }
    }
    let environments = environment_tags(&groups);
    let several = groups.len() > 1;
    let parts = groups.into_iter().zip(environments).enumerate().map(|(index, (projects, config_tags))| Part {
        // What the merge says of shard and tags is only the last blob's.
        begin: Some(Begin { projects, config_tags, shard: None, ..merged.clone() }),
        shard_unknown: true,
        ..Part::named(if several { format!("{name}, part {}", index + 1) } else { name.to_owned() })
    });
    parts.collect()
}

/// The merge turns bot names into tags, so a tag that only some copies of a test have names an environment.
fn environment_tags(groups: &[Vec<PlannedProject>]) -> Vec<Vec<String>> {
    let tests_of = |group: usize| groups[group].iter().flat_map(|project| &project.tests);
    let copies = (0..groups.len()).flat_map(tests_of).into_group_map_by(|test| test.original_id());
    let mut telling: HashSet<&Arc<str>> = HashSet::default();
    for copies in copies.values().filter(|copies| copies.len() > 1) {
        let counts = copies.iter().flat_map(|copy| &copy.tags).counts();
        telling.extend(counts.into_iter().filter(|(_, count)| *count < copies.len()).map(|(tag, _)| tag));
    }
    let of_group = |group: usize| {
        let first_tags = tests_of(group).next().into_iter().flat_map(|test| &test.tags);
        first_tags
            .filter(|tag| telling.contains(tag) && tests_of(group).all(|test| test.tags.contains(tag)))
            .map(|tag| tag.to_string())
            .collect()
    };
    (0..groups.len()).map(of_group).collect()
}
