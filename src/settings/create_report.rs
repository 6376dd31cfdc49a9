//! AskUI's `createReport`.

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::model::Status;

/// Which tests get an execution report.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum CreateReport {
    #[default]
    Always,
    Failures,
    Never,
}

impl CreateReport {
    pub fn covers(self, status: Status) -> bool {
        self == Self::Always || (self == Self::Failures && status.is_failure())
    }
}

impl<'de> Deserialize<'de> for CreateReport {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        let written = value.as_str().map_or_else(|| value.to_string(), String::from);
        match written.trim().to_lowercase().as_str() {
            "always" => Ok(Self::Always),
            "failures" => Ok(Self::Failures),
            "never" => Ok(Self::Never),
            _ => Err(D::Error::unknown_variant(&written, &["always", "failures", "never"])),
        }
    }
}
