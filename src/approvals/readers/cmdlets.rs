//! Whether a cmdlet only reads with the arguments that it is given.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;

use super::{Objection, Reading};
use crate::approvals::syntax::{Command, Value, Word};

const BLOCK_PARAMETERS: &[&str] = &["-begin", "-process", "-end"];

/// Every name is in lower case.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PowerShellReaders {
    cmdlets: HashSet<String>,
    cmdlets_that_take_code: HashSet<String>,
    except: HashMap<String, Vec<String>>,
    except_text: Vec<String>,
    data_parameters: HashSet<String>,
    properties: HashSet<String>,
    special_variables: HashSet<String>,
    pub methods: HashSet<String>,
    pub evaluating_methods: HashSet<String>,
    pub static_methods: HashMap<String, HashSet<String>>,
    pub types: HashSet<String>,
}

impl PowerShellReaders {
    pub fn lists(&self, name: &str) -> bool {
        self.cmdlets.contains(name) || self.cmdlets_that_take_code.contains(name)
    }

    pub fn is_special_variable(&self, name: &str) -> bool {
        name.contains(':')
            || name.starts_with("ps")
            || name.ends_with("preference")
            || self.special_variables.contains(name)
    }

    /// For a cmdlet that `lists` knows.
    pub fn reading(&self, name: &str, command: &Command) -> Reading {
        // In a pipeline, any cmdlet calls a script block that is given for a parameter which the pipeline can fill.
        let runs_code = command.is_piped || self.cmdlets_that_take_code.contains(name);
        let mut is_data = matches!(name, "select-string" | "compare-object");
        for word in &command.arguments {
            let text = word.literal().unwrap_or_default().to_lowercase();
            let parameter = text.strip_prefix('-').filter(|parameter| !parameter.is_empty());
            let is_splatted = word.source.starts_with('@') && !word.source[1..].starts_with(['(', '{', '"', '\'']);
            let does_more = is_splatted
                || (runs_code && word.value == Value::Any && !is_data)
                || parameter.is_some_and(|parameter| self.is_excepted(name, parameter))
                || self.except_text.iter().any(|except| text.contains(except))
                || (name == "foreach-object" && !self.suits_for_each(word, &text));
            if does_more {
                return Err(Objection::to(word));
            }
            is_data = parameter.map_or(name == "compare-object", |parameter| self.data_parameters.contains(parameter));
        }
        Ok(())
    }

    fn is_excepted(&self, name: &str, parameter: &str) -> bool {
        let mut excepted = ["*", name].into_iter().filter_map(|key| self.except.get(key)).flatten();
        // Where-Object's `-in` is no abbreviation.
        (name, parameter) != ("where-object", "in") && excepted.any(|full| full.starts_with(parameter))
    }

    fn suits_for_each(&self, word: &Word, text: &str) -> bool {
        (word.value == Value::Block && word.source.starts_with('{'))
            || BLOCK_PARAMETERS.contains(&text)
            || self.properties.contains(text)
            || self.methods.contains(text)
    }
}
