//! The owner's settings: `config.yaml`, and the folder that holds it.

mod sections;
mod values;
mod yaml;

use std::{
    fs,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    io,
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};

pub(crate) use self::{
    sections::*,
    values::{MAX_WAIT_SECONDS, flag, wait_of},
};
use crate::{error::Result, platform, secrets::Secrets};

/// Settings, and the home folder that holds the token, the history and the logs.
#[derive(Clone, Debug)]
pub struct Config {
    pub(crate) home: PathBuf,
    /// The settings file, which need not exist.
    pub(crate) file: PathBuf,
    pub(crate) settings: Settings,
    pub(crate) secrets: Secrets,
    /// Keys in the file that mean nothing here.
    pub(crate) warnings: Vec<String>,
    /// A hash of the file, by which a client notices that `serve` has read an older one.
    pub(crate) fingerprint: u64,
}

impl Config {
    /// Reads `config.yaml` in `home`. Without that file, every setting has its default.
    pub fn load(home: impl AsRef<Path>) -> Result<Self> {
        Ok(Self::read(home.as_ref(), None)?)
    }

    /// A `file` that is named must exist.
    pub(crate) fn read(home: &Path, file: Option<&Path>) -> anyhow::Result<Self> {
        let home = std::path::absolute(home).context("the home folder has no valid path")?;
        let path = file.map_or_else(|| home.join("config.yaml"), Into::into);
        let bytes = match fs::read(&path) {
            Err(fault) if fault.kind() == io::ErrorKind::NotFound && file.is_none() => Vec::new(),
            read => read.with_context(|| format!("could not read {}", path.display()))?,
        };
        let (settings, unknown) = yaml::parse(&bytes).with_context(|| path.display().to_string())?;
        let warnings =
            unknown.iter().map(|key| format!("{}: unknown key `{key}` is ignored", path.display())).collect();
        let fingerprint = BuildHasherDefault::<DefaultHasher>::new().hash_one(&bytes);
        let (file, secrets) = (std::path::absolute(&path).unwrap_or(path), settings.secrets.secrets());
        Ok(Self { home, file, settings, secrets, warnings, fingerprint })
    }

    /// Stands for the settings of approvals and masking, if either is on.
    pub(crate) fn safeguards(&self) -> Option<u64> {
        let Settings { approvals, secrets, .. } = &self.settings;
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(format!("{approvals:?} {secrets:?}"));
        (approvals.is_on() || self.secrets.is_on()).then_some(hash)
    }

    /// Where a session starts unless it is told otherwise.
    pub(crate) fn start_directory(&self) -> anyhow::Result<PathBuf> {
        if let Some(cwd) = &self.settings.shell.cwd {
            return directory("shell.cwd", &expand_tilde(cwd));
        }
        let here = std::env::current_dir().ok().filter(|here| !platform::is_system_folder(here));
        here.or_else(|| std::env::home_dir().filter(|home| home.is_dir()))
            .context("no directory to start in was found; set shell.cwd")
    }

    /// Resolves a directory that the argument `name` gives, from where sessions start.
    pub(crate) fn directory(&self, name: &str, given: Option<&Path>) -> anyhow::Result<PathBuf> {
        match given.map(expand_tilde) {
            Some(path) if path.is_absolute() => directory(name, &path),
            Some(path) => directory(name, &self.start_directory()?.join(path)),
            None => self.start_directory(),
        }
    }

    pub(crate) fn database_path(&self) -> PathBuf {
        self.home.join(self.settings.database.path.as_deref().map_or("commands.db".into(), expand_tilde))
    }
}

fn directory(name: &str, path: &Path) -> anyhow::Result<PathBuf> {
    ensure!(path.is_dir(), "`{name}` is {}, which is not a directory", path.display());
    Ok(std::path::absolute(path)?)
}

pub(crate) fn expand_tilde(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.into(),
    }
}

#[cfg(test)]
mod tests;
