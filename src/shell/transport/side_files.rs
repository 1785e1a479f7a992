//! The transport for a shell on this machine: files in a private folder.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use tempfile::TempDir;

use super::Transport;
use crate::{
    platform,
    shell::{
        dialects::{Dialect, script_stem},
        protocol::{Draft, Instruction, Note},
    },
};

/// Holds the AI's command.
pub const REQUEST_FILE: &str = "request";
/// The request is open while this is missing. Whoever creates it, the hooks or the server, decides if the command runs.
const CLAIM_FILE: &str = "claim";
const DRAFT_FILE: &str = "draft";
const DISCARD_FILE: &str = "typed";
const SURVIVED_FILE: &str = "outlived";
const FENCE_FILE: &str = "fence";

pub struct SideFiles {
    folder: TempDir,
    dialect: &'static dyn Dialect,
}

impl SideFiles {
    pub fn new(dialect: &'static dyn Dialect) -> io::Result<Self> {
        let files = Self { folder: platform::private_dir()?, dialect };
        File::create(files.path(CLAIM_FILE))?;
        Ok(files)
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder().join(name)
    }

    /// Renamed into place, so that the hooks never read half of it.
    fn write(&self, name: &str, text: &str) -> io::Result<()> {
        fs::write(self.path("partial"), text)?;
        fs::rename(self.path("partial"), self.path(name))
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_default()
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        let path = self.path(name);
        // cmd can create nothing exclusively but a directory.
        match if path.is_dir() { fs::remove_dir(path) } else { fs::remove_file(path) } {
            Err(fault) if fault.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed,
        }
    }

    /// Says whether the hooks need a key for it. One key too many would reach the next command.
    fn write_draft(&self, draft: &Draft) -> io::Result<bool> {
        let waiting = String::from_utf8(self.read(DRAFT_FILE)).unwrap_or_default();
        match waiting.is_empty() {
            true => self.write(DRAFT_FILE, draft.as_str())?,
            false => self.write(DRAFT_FILE, draft.after(&waiting).as_str())?,
        }
        Ok(waiting.is_empty())
    }
}

impl Transport for SideFiles {
    fn send(&mut self, instruction: Instruction, editor: bool) -> io::Result<String> {
        let mut needs_key = false;
        match instruction {
            Instruction::Run(command) => {
                self.write(REQUEST_FILE, &self.dialect.request(command))?;
                self.remove(CLAIM_FILE)?;
                needs_key = true;
            }
            Instruction::LoadScript(script) => {
                let stem = script_stem(&script.name);
                self.write(&format!("{stem}.{}", script.extension), &script.content)?;
                self.write(&format!("{stem}.name"), &script.name)?;
            }
            Instruction::Insert(draft) => needs_key = self.write_draft(draft)?,
            // Not empty, since the POSIX hooks have no builtin that removes a file, and empty it instead.
            Instruction::DiscardUnreadInput => self.write(DISCARD_FILE, "1")?,
            Instruction::SurvivedInterrupt(true) => self.write(SURVIVED_FILE, "1")?,
            Instruction::SurvivedInterrupt(false) => self.remove(SURVIVED_FILE)?,
            Instruction::FenceSeen => self.remove(FENCE_FILE)?,
        }
        Ok(if needs_key { self.dialect.wake(editor).to_owned() } else { String::new() })
    }

    fn is_request_open(&self) -> bool {
        !self.path(CLAIM_FILE).exists()
    }

    fn withdraw(&mut self) -> bool {
        let claim = self.path(CLAIM_FILE);
        match File::create_new(&claim) {
            Ok(_) => true,
            Err(_) if claim.exists() => false,
            // The file cannot be made at all, as on a full disk, so leave the hooks nothing to run.
            Err(_) => self.remove(REQUEST_FILE).is_ok(),
        }
    }

    fn take_note(&mut self, note: &Note) -> Vec<u8> {
        let text = self.read(note.name());
        // The folder goes with the shell in any case.
        let _ = self.remove(note.name());
        text
    }

    fn set_dialect(&mut self, dialect: &'static dyn Dialect) {
        self.dialect = dialect;
    }
}
