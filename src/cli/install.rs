//! `install`: adds this program to a client's settings, and says what it did.

use std::io::Write;

use anyhow::{Context, Result};

use super::options::Options;
use crate::install::{self, Client};

#[derive(clap::Args)]
pub struct Install {
    client: Client,
    /// Only show the entry
    #[arg(long)]
    print: bool,
}

impl Install {
    pub fn run(self, options: &Options) -> Result<()> {
        let (exe, flags) = (dunce::canonicalize(std::env::current_exe()?)?, options.flags()?);
        let mut out = std::io::stdout();
        if self.print {
            return Ok(writeln!(out, "{}", install::entry(self.client, &exe, &flags)?.trim_end())?);
        }
        let files = install::install(self.client, &exe, &flags)?;
        let recommended = match options.has_settings_file() {
            true => Ok(None),
            false => install::write_recommended_settings(&Options::home()?),
        };
        for file in files {
            writeln!(out, "pwsh-terminal is in {}", file.display())?;
        }
        if let Some(file) = recommended.context("config.yaml could not be written in the home folder")? {
            writeln!(
                out,
                "Wrote {}: secrets are masked (secrets.mask: true), and terminals outlive the client by an hour \
                 (server.keep_minutes: 60).",
                file.display()
            )?;
        }
        if exe.iter().any(|folder| folder == "_npx") {
            writeln!(
                out,
                "The entry names a copy in npx's cache, and stops working if that is cleared. For a lasting one, \
                 run `npm install --global pwsh-terminal`, and then this command again."
            )?;
        }
        Ok(writeln!(out, "Restart the client to use it.")?)
    }
}
