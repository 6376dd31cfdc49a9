//! Records one run from files, reading them in parallel.

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, anyhow, bail};
use itertools::Itertools;
use rayon::prelude::*;

use super::intake::Intake;
use super::outbox::Parcel;
use super::part::Part;
use super::stream::Line;
use super::{Labels, Outbox, commit, unmerge};
use crate::ingest::{Found, Input, build};
use crate::settings::Project;
use crate::store::{Committed, DetailBatcher, Details, Store};

/// Damaged inputs make the run incomplete; only having none that can be read is an error.
///
/// `progress` is told the size of each input that has been read. `outbox` gets a copy of everything.
pub fn merge(
    inputs: &[Input],
    project: &Project,
    outbox: Option<&Outbox>,
    progress: impl Fn(u64) + Sync,
) -> Result<Committed> {
    let store = Store::of(&project.root);
    let intake = Intake::new(&project.settings, &store)?;
    let draft = store.draft()?;

    // Largest first, so that no thread is left alone with a big one at the end.
    let queue = inputs.iter().sorted_by_key(|input| std::cmp::Reverse(input.size)).collect_vec();
    let next = AtomicUsize::new(0);
    let has_spare_core = queue.len() < rayon::current_num_threads();
    let work = |_| {
        let (mut intake, mut batcher, mut parts) = (intake.clone(), DetailBatcher::default(), Vec::new());
        while let Some(input) = queue.get(next.fetch_add(1, Ordering::Relaxed)) {
            parts.extend(read(input, has_spare_core, &mut intake, &mut batcher, &draft.details, outbox)?);
            progress(input.size);
        }
        Part::settle(&mut parts, batcher, &draft.details)?;
        Ok(parts)
    };
    let workers = rayon::current_num_threads().min(queue.len());
    let parts: Vec<Vec<Part>> = (0..workers).into_par_iter().map(work).collect::<Result<_>>()?;
    let parts = parts.into_iter().flatten().sorted_by(|a, b| a.name.cmp(&b.name)).collect_vec();

    if parts.iter().all(|part| part.begin.is_none()) {
        let causes = parts
            .iter()
            .map(|part| format!("{}: {}", part.name, part.damage.as_deref().unwrap_or("it holds no events")));
        match causes.take(10).join("; ") {
            causes if causes.is_empty() => bail!("none of the zip files is a Playwright blob report"),
            causes => bail!("no input can be read: {causes}"),
        }
    }
    let begins = parts.iter().filter_map(|part| part.begin.as_ref());
    let recorded = begins.map(|begin| begin.build.clone()).reduce(build::filled).unwrap_or_default();
    let mut build = build::complete(recorded, &project.root, false);
    intake.masker.general().build(&mut build);
    let parts = parts.into_iter().flat_map(|part| unmerge::split(part, Vec::new())).collect();
    let labels = Labels::new(&project.settings, build);
    outbox.map(|outbox| outbox.write(&Line::Labels(Box::new(labels.clone())))).transpose()?;
    commit(draft, parts, labels)
}

pub(super) fn read(
    input: &Input,
    has_spare_core: bool,
    intake: &mut Intake,
    batcher: &mut DetailBatcher,
    details: &Details,
    outbox: Option<&Outbox>,
) -> Result<Option<Part>> {
    let mut part = Part::named(&input.name);
    let mut parcel = outbox.map(Parcel::new);
    let mut store_fault = None;
    let found = input.read(has_spare_core, &mut |event, files| {
        let added = intake.accept(event, files).and_then(|entry| {
            parcel.iter_mut().try_for_each(|parcel| parcel.add(&entry))?;
            part.add(entry, batcher, details)
        });
        added.map_err(|fault| {
            store_fault = Some(fault);
            anyhow!("stopped")
        })
    });
    if let Some(fault) = store_fault {
        return Err(fault);
    }
    let unreadable = std::mem::take(&mut intake.unreadable).into_iter().next();
    part.damage = match found {
        Ok(Found::OtherZip) => return Ok(None),
        Ok(Found::Results) => unreadable,
        Err(damage) => Some(intake.masked(format!("{damage:#}"))),
    };
    parcel.map(|parcel| parcel.post(&part)).transpose()?;
    Ok(Some(part))
}
