//! The `approvals` section of `config.yaml`.

use serde::{Deserialize, Serialize};

use super::rule::Rule;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, expecting = "indented `key: value` lines")]
pub struct ApprovalSettings {
    pub mode: Mode,
    pub allow: Vec<Rule>,
    pub ask: Vec<Rule>,
    pub deny: Vec<Rule>,
}

impl ApprovalSettings {
    pub fn is_on(&self) -> bool {
        self.can_object() || !self.allow.is_empty()
    }

    /// Whether any call could be held or refused.
    pub fn can_object(&self) -> bool {
        self.mode != Mode::Off || self.has_restrictions()
    }

    pub fn has_restrictions(&self) -> bool {
        !(self.ask.is_empty() && self.deny.is_empty())
    }
}

/// What asks when no rule applies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase", try_from = "String")]
pub enum Mode {
    #[default]
    Off,
    Writes,
    All,
}

impl TryFrom<String> for Mode {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.trim().to_lowercase().as_str() {
            "off" => Ok(Self::Off),
            "writes" => Ok(Self::Writes),
            "all" => Ok(Self::All),
            _ => Err(format!("the mode is `{text:.40}`, and must be off, writes or all")),
        }
    }
}
