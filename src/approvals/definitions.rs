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
    /// Reads a shell's report: a line for each `alias NAME=VALUE`, `global NAME` and `function NAME`.
    pub fn from_report(report: &str, dialect: Dialect) -> Self {
        let mut definitions = Self::default();
        let fold = |name: &str| if dialect.is_posix() { name.to_owned() } else { name.to_lowercase() };
        for (kind, rest) in report.lines().filter_map(|line| line.split_once(' ')) {
            match (kind, rest.split_once('=')) {
                ("alias", Some((name, value))) if !dialect.is_posix() => {
                    definitions.aliases.insert(fold(name), value.into());
                }
                ("alias", Some((name, value))) => {
                    let name = name.trim_start_matches("-- ").trim_matches('\'');
                    // A value of several lines is cut short here, and is then as unknown as a function's body.
                    match shell_words::split(value).as_deref().ok().filter(|_| !value.starts_with('$')) {
                        Some([text]) => drop(definitions.aliases.insert(name.into(), text.clone())),
                        _ => drop(definitions.functions.insert(name.into())),
                    }
                }
                ("global", _) => drop(definitions.global_aliases.insert(rest.into())),
                ("function", _) => drop(definitions.functions.insert(fold(rest))),
                _ => {}
            }
        }
        definitions
    }
}
