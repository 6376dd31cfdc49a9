//! What a plug-in asks while it runs. Items are known by their positions in the query.

use anyhow::{Context as _, Result};
use foldhash::HashMap;
use indexmap::IndexMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

use crate::model::{Detail, TestError};
use crate::query::{self, Field, Filter, Item, Target};
use crate::report::Context;
use crate::store::DetailReader;
use crate::text;

#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "camelCase")]
enum Question {
    Selected,
    All,
    Items { positions: Vec<usize> },
    Resources,
    Resource { position: usize },
    Target { targets: Vec<String>, positions: Vec<usize> },
    Filter { filters: Vec<String>, positions: Vec<usize> },
    Group { key: String, positions: Vec<usize> },
    Stats { positions: Option<Vec<usize>> },
    Detail { position: usize, attempt: usize },
    Runs,
    History,
}

pub struct Answers<'a> {
    context: &'a Context,
    /// By run id. They keep what they have inflated.
    readers: HashMap<&'a str, DetailReader<'a>>,
}

/// The members of `ReportContext` that cost nothing to tell.
pub fn context_json(context: &Context) -> Result<Value> {
    let (request, query) = (&context.request, context.query()?);
    let target = match &request.targets[..] {
        [] => Value::Null,
        [target] => json!(target),
        targets => json!(targets),
    };
    let fields = request.fields.iter().flat_map(|list| list.split(',')).map(str::trim).collect_vec();
    Ok(json!({
        "variables": context.variables,
        "groupBy": request.group_by,
        "secondaryGroupBy": request.secondary_group_by,
        "fields": (!fields.is_empty()).then_some(fields),
        "target": target,
        "options": request.options,
        "source": "state",
        "isStateVerified": query.damaged.is_empty(),
    }))
}

impl<'a> Answers<'a> {
    pub fn new(context: &'a Context) -> Self {
        Self { context, readers: HashMap::default() }
    }

    pub fn answer(&mut self, question: Value) -> Result<Box<RawValue>> {
        let context = self.context;
        let all = &context.query()?.items;
        let at = |position: usize| all.get(position).context("no such item");
        let pick =
            |positions: &[usize]| positions.iter().map(|position| at(*position).cloned()).collect::<Result<Vec<_>>>();
        let answer = match serde_json::from_value(question)? {
            Question::Selected => {
                // The count of `items` is taken for the number of cases, so runs, plans and bugs must be asked for.
                let any_scope = context.filters().iter().any(Filter::is_by_scope);
                let count = if any_scope { context.items()?.len() } else { context.results()?.len() };
                json!(context.positions()?[..count])
            }
            Question::All => (0..all.len()).collect(),
            Question::Items { positions } => return Ok(to_raw_value(&Each(&pick(&positions)?, Item::to_json))?),
            Question::Resources => {
                let distinct = all.iter().unique_by(|item| (item.scope() as u8, item.id())).cloned().collect_vec();
                return Ok(to_raw_value(&Each(&distinct, Item::original_resource))?);
            }
            Question::Resource { position } => at(position)?.original_resource(),
            Question::Target { targets, positions } => {
                let targets = targets.iter().map(|target| Target::new(target)).collect_vec();
                let named: foldhash::HashSet<_> = query::select(all, &targets, &[]).collect();
                positions.iter().positions(|position| named.contains(position)).collect()
            }
            Question::Filter { filters, positions } => {
                let filters = filters.iter().filter_map(|filter| Filter::new(filter)).collect_vec();
                query::select(&pick(&positions)?, &[], &filters).collect()
            }
            Question::Group { key, positions } => {
                let (field, mut groups) = (Field::new(&key), IndexMap::<_, Vec<_>>::new());
                for (index, position) in positions.into_iter().enumerate() {
                    field
                        .groups(at(position)?)
                        .into_iter()
                        .for_each(|name| groups.entry(name).or_default().push(index));
                }
                json!(groups.into_iter().collect_vec())
            }
            Question::Stats { positions: Some(positions) } => query::stats_json(&pick(&positions)?),
            Question::Stats { positions: None } => query::stats_json(context.items()?),
            Question::Detail { position, attempt } => {
                let (run, index) = at(position)?.recorded().context("the item is not a recorded test")?;
                let attempt = run.tests[index].attempts.get(attempt).context("no such attempt")?;
                detail_json(
                    &self.readers.entry(&run.header.id).or_insert_with(|| run.details.reader()).get(attempt.detail)?,
                )
            }
            Question::Runs => {
                json!(context.runs()?.iter().filter_map(|run| Some(&run.stored.as_ref()?.header)).collect_vec())
            }
            Question::History => json!(context.store.list()?.runs),
        };
        Ok(to_raw_value(&answer)?)
    }
}

/// Written item by item, so that a large run is never held as a tree of values.
struct Each<'a>(&'a [Item], fn(&Item) -> Value);

impl Serialize for Each<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(self.1))
    }
}

fn detail_json(detail: &Detail) -> Value {
    let steps = detail.steps.iter().map(|step| {
        json!({
            "title": text::plain(&step.title),
            "category": step.category,
            "parent": step.parent,
            "duration": step.duration,
            "location": step.location,
            "error": detail.error_of(step).map(error_json),
        })
    });
    let printed =
        |stderr| detail.output.iter().filter(|part| part.stderr == stderr).map(|part| text::plain(&part.text)).join("");
    json!({
        "errors": detail.errors.iter().map(error_json).collect_vec(),
        "steps": steps.collect_vec(),
        "stdout": printed(false),
        "stderr": printed(true),
    })
}

fn error_json(error: &TestError) -> Value {
    json!({
        "message": text::plain(&error.message),
        "stack": text::plain(&error.stack),
        "snippet": error.snippet.as_deref().map(text::plain),
        "location": error.location,
    })
}
