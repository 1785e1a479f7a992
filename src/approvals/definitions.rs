//! The aliases and functions that a shell has now, whoever defined them.

use std::collections::{HashMap, HashSet};

use super::syntax::Dialect;

#[derive(Clone, Debug, Default)]
pub struct Definitions {
    /// In PowerShell the names are in lower case, and each value is a command's name. Elsewhere a value is shell text.
    pub aliases: HashMap<String, String>,
    /// zsh's aliases that also expand among a command's arguments.
    pub global_aliases: HashSet<String>,
    pub functions: HashSet<String>,
}

impl Definitions {
    /// Reads what a shell's hooks print: a line for each alias and function, in that shell's own words.
    pub fn from_report(report: &str, dialect: Dialect) -> Self {
        let mut definitions = Self::default();
        for line in report.lines() {
            let alias = line.strip_prefix("alias ").unwrap_or(line).split_once('=');
            match (alias, function_name(line)) {
                (Some((name, value)), _) if dialect.is_posix() => definitions.add_posix_alias(name, value),
                (Some((name, value)), _) => drop(definitions.aliases.insert(name.to_lowercase(), value.into())),
                (None, Some(name)) if dialect.is_posix() => drop(definitions.functions.insert(name.into())),
                (None, Some(name)) => drop(definitions.functions.insert(name.to_lowercase())),
                (None, None) => {}
            }
        }
        definitions
    }

    fn add_posix_alias(&mut self, options_and_name: &str, quoted: &str) {
        let (options, name) = options_and_name.rsplit_once(' ').unwrap_or(("", options_and_name));
        let name = name.trim_matches('\'').to_owned();
        match shell_words::split(quoted).as_deref() {
            _ if options.contains("-g") => drop(self.global_aliases.insert(name)),
            // zsh's suffix aliases apply to files, which are never taken for readers.
            _ if options.contains("-s") => {}
            Ok([value]) if !quoted.starts_with('$') => drop(self.aliases.insert(name, value.clone())),
            // A value of several lines is as unknown as a function's body.
            _ => drop(self.functions.insert(name)),
        }
    }
}

/// From `function NAME`, bash's `declare -f NAME`, or sh's `NAME is a shell function`.
fn function_name(line: &str) -> Option<&str> {
    let declared = line.strip_prefix("declare -f").and_then(|rest| rest.split_once(' ')).map(|(_, name)| name);
    let described = line.split_once(" is a ").filter(|(_, kind)| kind.contains("function")).map(|(name, _)| name);
    line.strip_prefix("function ").or(declared).or(described)
}
