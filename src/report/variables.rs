//! The values of `${var.*}`, from Testform's variable files and from flags.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::Value;

use crate::files;
use crate::query::scalar_text;
use crate::settings::{read_yaml, yaml_text};

pub type Variables = BTreeMap<String, String>;

/// Weakest first: `variable:` blocks in the project's YAML files, its `*.vars.yml` files, then `var_files`.
pub fn read_variables(project_root: &Path, var_files: &[PathBuf]) -> Result<Variables> {
    let entries = std::fs::read_dir(project_root).into_iter().flatten().flatten();
    let ranked = entries.map(|entry| entry.path()).filter_map(|path| Some((rank(&path)?, path))).sorted();
    let mut variables = Variables::new();
    for path in ranked.map(|(_, path)| path).chain(var_files.iter().cloned()) {
        variables.extend(read_file(&path)?);
    }
    Ok(variables)
}

/// `None` for a file that declares no variables, so that a fault in unrelated YAML is no concern.
fn rank(path: &Path) -> Option<u8> {
    let name = path.file_name()?.to_str()?.to_lowercase();
    let stem = name.strip_suffix(".yml").or(name.strip_suffix(".yaml")).filter(|_| path.is_file())?;
    let has_block = || files::read_text(path).is_ok_and(|text| text.lines().any(|line| line.starts_with("variable:")));
    match stem {
        "variables" => Some(1),
        "vars" => Some(3),
        _ if stem.ends_with(".vars") && !stem.starts_with("._") => Some(4),
        "main" => has_block().then_some(0),
        _ => has_block().then_some(2),
    }
}

fn read_file(path: &Path) -> Result<Variables> {
    let shape = match read_yaml(path)? {
        Value::Null => return Ok(Variables::new()),
        shape @ Value::Object(_) => shape,
        _ => bail!("{} must hold lines of `name: value`", path.display()),
    };
    let written =
        serde_saphyr::with_deserializer_from_str(&yaml_text(path)?, |yaml| AsWritten(&shape).deserialize(yaml))
            .with_context(|| format!("{} is not valid YAML", path.display()))?;
    let (map, in_block) =
        written["variable"].as_object().map_or((written.as_object(), false), |block| (Some(block), true));
    let text = |value: &Value| scalar_text(if in_block && value.is_object() { &value["default"] } else { value });
    Ok(map.into_iter().flatten().filter_map(|(name, value)| Some((name.clone(), text(value)?))).collect())
}

/// Reads YAML of a known shape again with its scalars as text: release `1.10` is not 1.1, nor country `NO` false.
struct AsWritten<'a>(&'a Value);

impl<'de> DeserializeSeed<'de> for AsWritten<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, yaml: D) -> Result<Value, D::Error> {
        use serde::Deserialize;
        match self.0 {
            Value::Object(_) => yaml.deserialize_map(self),
            Value::Bool(_) | Value::Number(_) => String::deserialize(yaml).map(Value::String),
            other => IgnoredAny::deserialize(yaml).map(|_| other.clone()),
        }
    }
}

impl<'de> Visitor<'de> for AsWritten<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("lines of `name: value`")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut map = serde_json::Map::new();
        while let Some(name) = entries.next_key::<String>()? {
            let value = entries.next_value_seed(AsWritten(&self.0[&name]))?;
            map.insert(name, value);
        }
        Ok(map.into())
    }
}
