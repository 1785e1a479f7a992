//! What the owner has chosen in the page. It is kept apart from `config.yaml`, which only they write.

use std::{fs, path::Path};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::{
    rule::Rule,
    settings::{ApprovalSettings, Mode},
};
use crate::atomic_file;

pub const FILE: &str = "approvals.json";
/// Each command is held against every one, and the page lists them all.
const MAX_REMEMBERED: usize = 1000;

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Saved {
    mode: Option<ChosenMode>,
    pub remembered: Vec<Rule>,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
struct ChosenMode {
    chosen: Mode,
    /// What `config.yaml` said then. A later change there is the newer choice.
    instead_of: Mode,
}

impl Saved {
    /// A file that cannot be read is an error, since it may be what turns approvals on.
    pub fn load(home: &Path) -> Result<Self> {
        let path = home.join(FILE);
        if !path.is_file() {
            return Ok(Self::default());
        }
        let read = || anyhow::Ok(serde_json::from_str(&encoding_rs::UTF_8.decode(&fs::read(&path)?).0)?);
        read().with_context(|| format!("could not read {}; mend or delete it", path.display()))
    }

    pub fn store(&self, home: &Path) -> Result<()> {
        ensure!(self.remembered.len() <= MAX_REMEMBERED, "the limit of {MAX_REMEMBERED} remembered rules is reached");
        let path = home.join(FILE);
        atomic_file::write(&path, &serde_json::to_vec_pretty(self)?, false)
            .with_context(|| format!("could not write {}", path.display()))
    }

    pub fn choose_mode(&mut self, chosen: Mode, configured: &ApprovalSettings) {
        self.mode = (chosen != configured.mode).then_some(ChosenMode { chosen, instead_of: configured.mode });
    }

    /// The settings in force.
    pub fn over(&self, configured: &ApprovalSettings) -> ApprovalSettings {
        let mode =
            self.mode.filter(|mode| mode.instead_of == configured.mode).map_or(configured.mode, |mode| mode.chosen);
        ApprovalSettings { mode, allow: [&configured.allow[..], &self.remembered].concat(), ..configured.clone() }
    }
}
