//! The connection, and what takes its place when the file is locked, damaged or not ours to write.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use diesel::connection::SimpleConnection;
use diesel::dsl::sql;
use diesel::prelude::*;
use diesel::sql_types::BigInt;

use super::fault::Fault;
use super::{StoreOptions, backup, open};
use crate::caller::ClientId;

/// Notices that nobody has taken yet; a flapping disk must not pile them up.
const MAX_NOTICES: usize = 4;

enum State {
    /// Not opened yet, or locked at the last try.
    Closed,
    File(SqliteConnection),
    /// For readers, which repair nothing.
    ReadOnly(SqliteConnection),
    Memory {
        db: SqliteConnection,
        reason: String,
    },
}

pub struct Database {
    pub options: StoreOptions,
    /// Each client's active conversation, the newest last. Their numbers mean nothing in a replaced database.
    pub conversations: Vec<(ClientId, i64)>,
    state: State,
    /// How long the current call may wait for a lock.
    wait: Duration,
    notices: Vec<String>,
    /// The changes made through this connection, which SQLite's `data_version` leaves out.
    changes: i64,
    /// Tells the open file from one that was put in its place.
    file_id: Option<u64>,
}

impl Database {
    pub fn new(options: StoreOptions) -> Database {
        Database {
            options,
            conversations: Vec::new(),
            state: State::Closed,
            wait: open::LOCK_WAIT,
            notices: Vec::new(),
            changes: 0,
            file_id: None,
        }
    }

    pub fn read_only(options: StoreOptions) -> Result<Database> {
        let mut database = Database::new(options);
        database.state =
            State::ReadOnly(open::for_reading(&database.options.path).with_context(|| database.unusable())?);
        Ok(database)
    }

    /// Runs `work`, and once more if the database had to be replaced.
    pub fn run<T>(&mut self, work: impl Fn(&mut SqliteConnection) -> QueryResult<T>) -> Result<T> {
        self.run_within(open::LOCK_WAIT, work)
    }

    /// Like `run`, but waits only so long for a lock.
    pub fn run_within<T>(
        &mut self,
        wait: Duration,
        work: impl Fn(&mut SqliteConnection) -> QueryResult<T>,
    ) -> Result<T> {
        self.wait = wait;
        self.close_if_deleted();
        self.attempt(&work)
            .or_else(|error| self.recover(error).and_then(|()| self.attempt(&work)))
            .with_context(|| self.unusable())
    }

    /// Like `run`, for a change that the caller is promised will last.
    pub fn save<T>(&mut self, work: impl Fn(&mut SqliteConnection) -> QueryResult<T>) -> Result<T> {
        // Taking the write lock is what shows that a file is read-only.
        self.run(|db| db.immediate_transaction(|_| Ok(())))?;
        if let Some(reason) = self.why_in_memory() {
            bail!("nothing can be saved: {reason}");
        }
        self.note_change();
        let saved = self.run(|db| db.immediate_transaction(&work))?;
        // Moves it into the main file, in case the log beside that has been deleted. If it fails, the log still has it.
        let _ = self.run(|db| db.batch_execute("PRAGMA wal_checkpoint(PASSIVE)"));
        Ok(saved)
    }

    pub fn note_change(&mut self) {
        self.changes += 1;
    }

    pub fn revision(&mut self) -> Result<i64> {
        let by_others = |db: &mut SqliteConnection| sql::<BigInt>("PRAGMA data_version").get_result::<i64>(db);
        Ok(self.run_within(open::BRIEF_LOCK_WAIT, by_others)? + self.changes)
    }

    /// SQLite would go on writing to a file that has been deleted, and all of that would be lost.
    pub fn close_if_deleted(&mut self) {
        if self.is_file_open() && file_id(&self.options.path) != self.file_id {
            (self.state, self.conversations) = (State::Closed, Vec::new());
            let path = self.options.path.display();
            self.notify(format!("{path} was deleted or replaced, so the earlier history and scripts may be gone"));
        }
    }

    /// The next call opens the file again. A database in memory stays, since it could not be opened again.
    pub fn close(&mut self) {
        if matches!(self.state, State::File(_)) {
            self.state = State::Closed;
        }
    }

    pub fn is_file_open(&self) -> bool {
        matches!(self.state, State::File(_))
    }

    /// Why the file is not in use, if it is not.
    pub fn why_in_memory(&self) -> Option<&str> {
        match &self.state {
            State::Memory { reason, .. } => Some(reason),
            _ => None,
        }
    }

    pub fn notify(&mut self, notice: String) {
        tracing::warn!("{notice}");
        if self.notices.len() < MAX_NOTICES && !self.notices.contains(&notice) {
            self.notices.push(notice);
        }
    }

    pub fn take_notice(&mut self) -> Option<String> {
        (!self.notices.is_empty()).then(|| std::mem::take(&mut self.notices).join("; "))
    }

    fn unusable(&self) -> String {
        format!("the database {} cannot be used", self.options.path.display())
    }

    fn attempt<T>(&mut self, work: &impl Fn(&mut SqliteConnection) -> QueryResult<T>) -> Result<T> {
        match &mut self.state {
            State::File(db) | State::ReadOnly(db) | State::Memory { db, .. } => {
                db.set_busy_timeout(self.wait);
                Ok(work(db)?)
            }
            State::Closed => self.connect().and_then(|()| self.attempt(work)),
        }
    }

    fn connect(&mut self) -> Result<()> {
        let opened = open::for_writing(&self.options, self.wait)?;
        (self.state, self.file_id) = (State::File(opened.db), file_id(&self.options.path));
        if let Some(copy) = opened.copy {
            self.notify(format!(
                "the history and scripts of powershell-terminal-mcp were moved in; the database as it was is in {}",
                copy.display()
            ));
        }
        Ok(())
    }

    /// Gives the error back unless another database has taken this one's place.
    fn recover(&mut self, error: anyhow::Error) -> Result<()> {
        match (&self.state, Fault::of(&error)) {
            (State::ReadOnly(_) | State::Memory { .. }, _) | (_, Fault::Temporary) | (State::File(_), Fault::Other) => {
                Err(error)
            }
            (_, Fault::Damaged) => self.replace_damaged().or_else(|error| match Fault::of(&error) {
                Fault::Temporary => Err(error),
                _ => self.use_memory(&error),
            }),
            (_, Fault::ReadOnly) | (State::Closed, Fault::Other) => {
                self.use_memory(&error)?;
                self.rescue_scripts(self.options.path.clone());
                Ok(())
            }
        }
    }

    fn replace_damaged(&mut self) -> Result<()> {
        self.state = State::Closed;
        self.conversations.clear();
        let Some(kept) = backup::move_damaged(&self.options.path, &self.options.home)? else { return self.connect() };
        self.notify(format!(
            "the history database was damaged, so a new one was begun; it is kept as {}",
            kept.display()
        ));
        self.connect()?;
        self.rescue_scripts(kept);
        Ok(())
    }

    fn rescue_scripts(&mut self, from: PathBuf) {
        if let State::File(db) | State::Memory { db, .. } = &mut self.state
            && from.is_file()
            && let Err(error) = backup::rescue_scripts(db, &from)
        {
            tracing::warn!("no scripts could be read from {}: {error:#}", from.display());
        }
    }

    fn use_memory(&mut self, cause: &anyhow::Error) -> Result<()> {
        let reason = format!("{}: {cause:#}", self.unusable());
        self.notify(format!("history lasts only until this server exits, since {reason}"));
        self.conversations.clear();
        self.state = State::Memory { db: open::in_memory()?, reason };
        Ok(())
    }
}

/// `None` if there is no such file.
fn file_id(path: &Path) -> Option<u64> {
    let metadata = fs::metadata(path).ok()?;
    #[cfg(unix)]
    return Some(std::os::unix::fs::MetadataExt::ino(&metadata));
    // Windows lets nobody delete or replace a database that is open.
    #[cfg(not(unix))]
    return metadata.is_file().then_some(0);
}
