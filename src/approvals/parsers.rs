//! Parses text in any dialect, and keeps PowerShell's parser processes.

use std::{
    collections::{HashMap, hash_map::Entry},
    path::PathBuf,
};

use anyhow::{Context, Result};

use super::{
    definitions::Definitions,
    syntax::{self, Dialect, PowerShellParser, Step},
};
use crate::{platform, shell::WorkingState};

/// Longer text asks: PowerShell would take seconds to list its nodes, while other calls wait.
const MAX_TEXT_BYTES: usize = 128 << 10;

pub struct Parsers {
    /// The owner's shell, which may be a PowerShell that is not on the path. A shell that the AI names is never
    /// started here, since that would run a program before it is approved.
    own_shell: Option<PathBuf>,
    /// By the program's name.
    running: HashMap<&'static str, PowerShellParser>,
}

impl Parsers {
    pub fn new(own_shell: Option<PathBuf>) -> Self {
        Self { own_shell, running: HashMap::new() }
    }

    pub fn steps(&mut self, text: &str, dialect: Dialect, state: &WorkingState) -> Vec<Step> {
        match dialect {
            _ if text.len() > MAX_TEXT_BYTES => vec![Step::unknown("", "it is over the 128 KiB that can be judged")],
            Dialect::Bash | Dialect::Zsh | Dialect::Sh => syntax::posix::steps(text, dialect),
            Dialect::Cmd => syntax::cmd::steps(text, &state.env, &state.cwd.to_string_lossy()),
            Dialect::PowerShell | Dialect::WindowsPowerShell => {
                match self.powershell(dialect).and_then(|parser| parser.parse(text)) {
                    Ok(tree) => syntax::powershell::steps(&tree, dialect),
                    Err(fault) => {
                        self.running.remove(program_of(dialect));
                        vec![Step::unknown("", format!("PowerShell's parser could not be used: {fault:#}"))]
                    }
                }
            }
        }
    }

    /// What a new shell without a profile has.
    pub fn default_definitions(&mut self, dialect: Dialect) -> Definitions {
        let parser = dialect.is_powershell().then(|| self.powershell(dialect).ok()).flatten();
        Definitions {
            aliases: parser.map(|parser| parser.default_aliases.clone()).unwrap_or_default(),
            ..Definitions::default()
        }
    }

    fn powershell(&mut self, dialect: Dialect) -> Result<&mut PowerShellParser> {
        let name = program_of(dialect);
        Ok(match self.running.entry(name) {
            Entry::Occupied(running) => running.into_mut(),
            Entry::Vacant(vacant) => {
                let is_own = |program: &PathBuf| syntax::program_name(&program.to_string_lossy()).starts_with(name);
                let program = self.own_shell.clone().filter(is_own).or_else(|| platform::find_program(name));
                vacant.insert(PowerShellParser::start(&program.with_context(|| format!("`{name}` was not found"))?)?)
            }
        })
    }
}

fn program_of(dialect: Dialect) -> &'static str {
    if dialect == Dialect::WindowsPowerShell { "powershell" } else { "pwsh" }
}
