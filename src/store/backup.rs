//! Keeps a database file beside the original, under a name that overwrites nothing.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use diesel::connection::SimpleConnection;
use diesel::dsl::sql;
use diesel::prelude::*;
use diesel::sql_types::Text;

use super::fault::Fault;
use super::open::{connect, read_only_uri, uri};
use super::run_dir;
use crate::platform::create_private_file;

pub const BEFORE_MOVE: &str = "before-move";
pub const DAMAGED: &str = "damaged";

/// A whole copy, with what is still in the write-ahead log.
pub fn copy(path: &Path) -> Result<PathBuf> {
    let copy = reserve(path, BEFORE_MOVE)?;
    let outcome = connect(&uri(path, "ro")).and_then(|mut db| Ok(db.vacuum_into(None, &uri(&copy, "rw"))?));
    if outcome.is_err() {
        let _ = fs::remove_file(&copy);
    }
    outcome.context("it could not be copied before moving in")?;
    Ok(copy)
}

/// Renames a damaged file. `None` means that the file there now is sound: another server has replaced it already.
pub fn move_damaged(path: &Path, home: &Path) -> Result<Option<PathBuf>> {
    let _home_lock = run_dir::lock_home(home)?;
    if !is_damaged(path) {
        return Ok(None);
    }
    let kept = reserve(path, DAMAGED)?;
    // The log goes first, or a new database would find it and take it for its own.
    for suffix in ["-wal", "-shm", "-journal"] {
        let _ = fs::rename(with_suffix(path, suffix), with_suffix(&kept, suffix));
    }
    if let Err(error) = fs::rename(path, &kept) {
        let _ = fs::remove_file(&kept);
        return Err(error).context("it is damaged and could not be renamed; move it away");
    }
    Ok(Some(kept))
}

/// Takes over the scripts of a file that is no longer used, if they can be read.
pub fn rescue_scripts(db: &mut SqliteConnection, from: &Path) -> Result<()> {
    db.attach_database(&read_only_uri(from), "old")?;
    let outcome = db.batch_execute(
        "INSERT OR IGNORE INTO main.scripts
         SELECT name, content, created_at, updated_at, times_used, last_used_at FROM old.scripts",
    );
    db.detach_database("old")?;
    Ok(outcome?)
}

fn is_damaged(path: &Path) -> bool {
    let verdict = connect(&uri(path, "ro"))
        .and_then(|mut db| Ok(sql::<Text>("PRAGMA integrity_check(1)").get_result::<String>(&mut db)?));
    verdict.map_or_else(|error| Fault::of(&error) == Fault::Damaged, |verdict| verdict != "ok")
}

/// Creates the first of `PATH.label`, `PATH.label-2`... that does not exist.
fn reserve(path: &Path, label: &str) -> Result<PathBuf> {
    let mut name = with_suffix(path, &format!(".{label}"));
    let mut number = 1;
    loop {
        match create_private_file(&name) {
            Ok(_) => return Ok(name),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
            Err(error) => return Err(error).with_context(|| format!("{} could not be made", name.display())),
        }
        name = with_suffix(path, &format!(".{label}-{number}"));
    }
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}
