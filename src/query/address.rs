//! Finding resources by the loose references that states and tests hold.

use std::sync::Arc;

use foldhash::HashMap;

use super::{Resource, split_address};

/// A tag in the one spelling that `@tc-01`, `TC-1` and `@tc-1` share.
pub fn normal_tag(tag: &str) -> String {
    let tag = tag.trim_start_matches('@').to_lowercase();
    match tag.split_once('-').map(|(kind, number)| (kind, number.parse::<u64>())) {
        Some((kind, Ok(number))) => format!("{kind}-{number}"),
        _ => tag,
    }
}

pub fn is_case_tag(label: &str) -> bool {
    label.trim_start_matches('@').get(..3).is_some_and(|start| start.eq_ignore_ascii_case("tc-"))
}

/// Whether `end` is all of `path`, or its last parts.
pub fn ends_with_parts(path: &str, end: &str) -> bool {
    path.strip_suffix(end).is_some_and(|rest| rest.is_empty() || rest.ends_with(['/', '.']))
}

/// The resources of one scope, by their tags.
pub struct Directory<'a> {
    all: &'a [Arc<Resource>],
    by_tag: HashMap<String, Vec<&'a Arc<Resource>>>,
}

impl<'a> Directory<'a> {
    pub fn new(all: &'a [Arc<Resource>]) -> Self {
        let mut by_tag = HashMap::<_, Vec<_>>::default();
        for resource in all {
            by_tag.entry(normal_tag(&resource.tag)).or_default().push(resource);
        }
        Self { all, by_tag }
    }

    /// Every resource that the reference fits best.
    pub fn candidates(&self, reference: &str) -> Vec<&'a Arc<Resource>> {
        let reference = reference.replace('\\', "/");
        let (path, tag) = split_address(&reference);
        let tagged = |tag| self.by_tag.get(&normal_tag(tag)).cloned();
        let (path, among) = match tag {
            "" => tagged(path).map_or_else(|| (path, self.all.iter().collect()), |found| ("", found)),
            tag => (path, tagged(tag).unwrap_or_default()),
        };
        among
            .into_iter()
            .fold((0, Vec::new()), |(best, mut found), resource| {
                let fit = fit(resource, path);
                if fit > best {
                    found.clear();
                }
                if fit >= best.max(1) {
                    found.push(resource);
                }
                (best.max(fit), found)
            })
            .1
    }

    /// The one resource that the reference fits.
    pub fn find(&self, reference: &str) -> Option<&'a Arc<Resource>> {
        match self.candidates(reference)[..] {
            [resource] => Some(resource),
            _ => None,
        }
    }
}

/// How well a reference's path fits a resource; 0 is not at all.
pub fn fit(resource: &Resource, path: &str) -> u8 {
    let own = [split_address(&resource.id).0, &resource.path];
    let file_name = |path: &'_ str| path.rsplit('/').next().map(str::to_owned);
    if own.contains(&path) {
        3
    } else if path.is_empty() || own.iter().any(|own| ends_with_parts(own, path)) {
        2
    } else {
        // Runs are referred to under folders that have since been renamed; their file names are unique.
        u8::from(resource.scope == super::Scope::Run && file_name(&resource.path) == file_name(path))
    }
}
