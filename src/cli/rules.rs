//! `rules`: what the approval settings make of a command.

use std::io::Write;

use anyhow::{Context, Result};

use crate::{
    approvals::{Dialect, OwnFiles, Parsers, Saved, Submission},
    config::Config,
    platform,
    shell::{Shell, WorkingState},
};

/// With `-` for the command, standard input holds several, parted by NUL or else by line.
pub fn run(config: &Config, command: &str) -> Result<()> {
    let named = config.settings.shell.program.as_deref();
    let shell = Shell::choose(named);
    let program = shell.as_ref().ok().map(|shell| shell.program.clone());
    // A shell need not be installed for its text to be judged.
    let dialect = match named.and_then(Dialect::named) {
        Some(dialect) => dialect,
        None => Dialect::named(shell?.name()).context("commands of this shell cannot be judged")?,
    };
    let settings = Saved::load(&config.home)?.over(&config.settings.approvals);
    let state = WorkingState { cwd: config.start_directory()?, env: platform::fresh_environment(), definitions: None };
    let (mut parsers, own_files) = (Parsers::new(program), OwnFiles::of(config));
    let mut judge = |text: &str| {
        let mut verdict =
            Submission { text: text.into(), dialect, state: state.clone() }.judge(&settings, &mut parsers);
        if settings.can_object() {
            verdict.merge(own_files.judge_text(text, &state.cwd));
        }
        writeln!(std::io::stdout(), "{}", verdict.to_string().replace(char::is_control, " "))
    };
    if command != "-" {
        return Ok(judge(command)?);
    }
    let input = std::io::read_to_string(std::io::stdin()).context("could not read standard input")?;
    Ok(input.split_terminator(if input.contains('\0') { '\0' } else { '\n' }).try_for_each(judge)?)
}
