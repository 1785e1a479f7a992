//! Writes each command's start and end, and holds them back while the database is locked or full.

use std::collections::VecDeque;
use std::time::Duration;

use diesel::prelude::*;
use diesel::sqlite::WalCheckpointMode;
use schemars::JsonSchema;
use serde::Serialize;

use super::open::LOCK_WAIT;
use super::schema::commands;
use super::writes::Write;
use super::{Store, history, time};

/// Memory for writes that wait; past it the oldest is dropped.
const MAX_PENDING_BYTES: usize = 8 << 20;
/// What a waiting write is counted as, beside its command's text.
const WRITE_BYTES: usize = 512;
/// Once a lock is known to be held for long, commands must not each wait for it again.
const RETRY_WAIT: Duration = Duration::from_millis(10);
/// The history that is kept when there is no file to keep it in.
const MAX_ROWS_IN_MEMORY: i64 = 2_000;
/// Each adds about five pages to the log, which so stays under the 1,000 at which SQLite empties it unasked.
const COMMANDS_PER_CHECKPOINT: u32 = 150;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Author {
    Ai,
    Person,
}

impl Author {
    pub fn as_str(self) -> &'static str {
        match self {
            Author::Ai => "ai",
            Author::Person => "person",
        }
    }
}

#[derive(Clone, Debug)]
pub struct NewCommand {
    pub id: String,
    pub text: String,
    pub source: Author,
    pub session: String,
    pub cwd: String,
}

#[derive(Clone, Debug)]
pub struct CommandEnd {
    pub id: String,
    /// `None` when it was cut off, as by a restart.
    pub exit_code: Option<i32>,
    pub duration_ms: u64,
    pub line_count: u64,
}

impl Write {
    fn bytes(&self) -> usize {
        match self {
            Write::Begin { command, .. } => WRITE_BYTES + command.text.len(),
            Write::End(_) => WRITE_BYTES,
        }
    }
}

#[derive(Default)]
pub struct PendingWrites {
    writes: VecDeque<Write>,
    bytes: usize,
    /// The last try failed, and a notice has said so.
    stalled: bool,
}

impl PendingWrites {
    fn pop(&mut self) {
        self.bytes -= self.writes.pop_front().map_or(0, |write| write.bytes());
    }
}

impl Store {
    pub fn begin_command(&mut self, mut command: NewCommand) {
        if self.database.why_in_memory().is_some() {
            command.text = history::shortened(command.text);
            let newest = diesel::dsl::sql::<diesel::sql_types::BigInt>("last_insert_rowid()");
            let oldest = commands::table.filter((commands::id + MAX_ROWS_IN_MEMORY).le(newest));
            let _ = self.database.run(|db| diesel::delete(oldest.clone()).execute(db));
        }
        self.record(Write::Begin { command, at: time::now(), conversation: self.database.conversation });
    }

    pub fn end_command(&mut self, end: CommandEnd) {
        // Before the write, since the first write after a checkpoint waits for the disk too.
        self.checkpoint_if_due();
        self.record(Write::End(end));
        if !self.pending.stalled {
            self.expire_if_due();
        }
    }

    /// Empties the log into the file. Left to SQLite, this wait for the disk would mostly come before a command.
    fn checkpoint_if_due(&mut self) {
        self.commands_in_log = (self.commands_in_log + 1) % COMMANDS_PER_CHECKPOINT;
        if self.commands_in_log == 0 && !self.pending.stalled {
            // The write that follows meets any fault again, and reports it.
            let _ = self.database.run(|db| db.wal_checkpoint(None, WalCheckpointMode::Passive));
        }
    }

    fn record(&mut self, write: Write) {
        self.pending.bytes += write.bytes();
        self.pending.writes.push_back(write);
        self.write_pending();
        while self.pending.bytes > MAX_PENDING_BYTES {
            self.pending.pop();
        }
    }

    /// After a panic: drops the connection, which may be in mid-transaction, and the write that may have caused it.
    pub fn restart(&mut self) {
        self.database.close();
        if !self.pending.stalled {
            self.pending.pop();
        }
    }

    pub fn has_pending_writes(&self) -> bool {
        !self.pending.writes.is_empty()
    }

    /// Tries the waiting writes, in order. False if some still wait.
    pub fn write_pending(&mut self) -> bool {
        let wait = if self.pending.stalled { RETRY_WAIT } else { LOCK_WAIT };
        while let Some(write) = self.pending.writes.front() {
            if let Err(error) = self.database.run_within(wait, |db| write.apply(db, &self.run_dir)) {
                if !std::mem::replace(&mut self.pending.stalled, true) {
                    self.database
                        .notify(format!("{error:#}; commands still run, and are recorded once it can be written"));
                }
                return false;
            }
            self.pending.pop();
        }
        self.pending.stalled = false;
        true
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        // There is no later try, so this one gets the whole wait.
        self.pending.stalled = false;
        self.write_pending();
    }
}
