//! What the judge decides, and why.

use std::fmt;

use serde::Serialize;

use super::rule::Rule;

/// A person reads no more, and a long script could have thousands.
const MAX_PARTS: usize = 20;
/// Enough to find the part in the whole text, which is shown beside it.
const MAX_PART_CHARACTERS: usize = 500;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Decision {
    #[default]
    Allow,
    Ask,
    Deny,
}

#[derive(Clone, Debug, Default)]
pub struct Verdict {
    pub decision: Decision,
    /// The parts of the text that led to the decision.
    pub parts: Vec<Part>,
    /// The `allow` rules that would settle every part that asks, if there are such.
    prefixes: Option<Vec<Rule>>,
    /// An `ask` or `deny` rule matched for certain.
    pub breaks_rule: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Part {
    pub text: String,
    pub reason: String,
}

impl Verdict {
    pub fn ask(text: &str, reason: impl Into<String>) -> Self {
        let mut verdict = Self::default();
        verdict.add(Decision::Ask, text, reason, None);
        verdict
    }

    /// The strictest decision stands. `prefix` is the `allow` rule that would settle this part.
    pub fn add(&mut self, decision: Decision, text: &str, reason: impl Into<String>, prefix: Option<Rule>) {
        if decision > self.decision {
            *self = Self { decision, parts: Vec::new(), prefixes: Some(Vec::new()), breaks_rule: self.breaks_rule };
        }
        if decision < self.decision {
            return;
        }
        let part = Part { text: text.chars().take(MAX_PART_CHARACTERS).collect(), reason: reason.into() };
        if self.parts.len() < MAX_PARTS && !self.parts.contains(&part) {
            self.parts.push(part);
        }
        self.prefixes = self.prefixes.take().zip(prefix).and_then(|(mut prefixes, prefix)| {
            if !prefixes.contains(&prefix) {
                prefixes.push(prefix);
            }
            (prefixes.len() <= MAX_PARTS).then_some(prefixes)
        });
    }

    pub fn add_rule(&mut self, decision: Decision, text: &str, reason: String) {
        self.add(decision, text, reason, None);
        self.breaks_rule = true;
    }

    pub fn merge(&mut self, other: Self) {
        if other.decision > self.decision {
            *self = other;
            return;
        }
        for part in other.parts {
            if !self.parts.contains(&part) {
                self.add(other.decision, &part.text, part.reason, None);
            }
        }
    }

    pub fn prefixes(&self) -> &[Rule] {
        self.prefixes.as_deref().unwrap_or_default()
    }

    pub fn reason(&self) -> String {
        let describe = |Part { text, reason }: &Part| {
            if text.is_empty() { reason.clone() } else { format!("`{text:.120}`: {reason}") }
        };
        match self.parts.as_slice() {
            [] => "nothing in it needs approval".into(),
            parts => parts.iter().map(describe).collect::<Vec<_>>().join("; "),
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let decision = match self.decision {
            Decision::Allow => "allow",
            Decision::Ask => "ask",
            Decision::Deny => "deny",
        };
        write!(formatter, "{decision}: {}", self.reason())
    }
}
