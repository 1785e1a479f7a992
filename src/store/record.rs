//! Writes each command's start and end, and holds them back while the database is locked or full.

use std::collections::VecDeque;
use std::time::Duration;

use diesel::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use super::open::LOCK_WAIT;
use super::schema::commands;
use super::{Store, history, time};

/// Memory for writes that wait; past it the oldest is dropped.
const MAX_BACKLOG_BYTES: usize = 8 << 20;
/// What a waiting write is counted as, beside its command's text.
const WRITE_BYTES: usize = 512;
/// Once a lock is known to be held for long, commands must not each wait for it again.
const RETRY_WAIT: Duration = Duration::from_millis(10);
/// The history that is kept when there is no file to keep it in.
const MAX_ROWS_IN_MEMORY: i64 = 2_000;

pub const RUNNING: &str = "running";
pub const INTERRUPTED: &str = "interrupted";
const COMPLETED: &str = "completed";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Ai,
    Person,
}

impl Source {
    pub fn as_str(self) -> &'static str {
        match self {
            Source::Ai => "ai",
            Source::Person => "person",
        }
    }
}

#[derive(Clone, Debug)]
pub struct NewCommand {
    pub id: String,
    pub text: String,
    pub source: Source,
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

enum Write {
    Begin { command: NewCommand, at: f64, conversation: Option<i64> },
    End(CommandEnd),
}

impl Write {
    fn bytes(&self) -> usize {
        match self {
            Write::Begin { command, .. } => WRITE_BYTES + command.text.len(),
            Write::End(_) => WRITE_BYTES,
        }
    }

    fn apply(&self, db: &mut SqliteConnection, run_dir: &str) -> QueryResult<usize> {
        match self {
            Write::Begin { command, at, conversation } => diesel::insert_or_ignore_into(commands::table)
                .values((
                    commands::command_id.eq(&command.id),
                    commands::conversation_id.eq(conversation),
                    commands::command_text.eq(&command.text),
                    commands::source.eq(command.source.as_str()),
                    commands::session.eq(&command.session),
                    commands::cwd.eq(&command.cwd),
                    commands::status.eq(RUNNING),
                    commands::executed_at.eq(at),
                    commands::run_dir.eq(run_dir),
                ))
                .execute(db),
            Write::End(end) => diesel::update(commands::table.filter(commands::command_id.eq(&end.id)))
                .set((
                    commands::status.eq(if end.exit_code.is_some() { COMPLETED } else { INTERRUPTED }),
                    commands::exit_code.eq(end.exit_code.map(i64::from)),
                    commands::success.eq(end.exit_code.map(|code| code == 0)),
                    commands::duration_ms.eq(end.duration_ms as i64),
                    commands::line_count.eq(end.line_count as i64),
                    commands::run_dir.eq(None::<&str>),
                ))
                .execute(db),
        }
    }
}

#[derive(Default)]
pub struct Backlog {
    writes: VecDeque<Write>,
    bytes: usize,
    /// The last try failed, and a notice has said so.
    stalled: bool,
}

impl Backlog {
    fn pop(&mut self) {
        self.bytes -= self.writes.pop_front().map_or(0, |write| write.bytes());
    }
}

impl Store {
    pub fn begin_command(&mut self, mut command: NewCommand) {
        if self.link.why_in_memory().is_some() {
            command.text = history::shortened(command.text);
            let newest = diesel::dsl::sql::<diesel::sql_types::BigInt>("last_insert_rowid()");
            let oldest = commands::table.filter((commands::id + MAX_ROWS_IN_MEMORY).le(newest));
            let _ = self.link.run(|db| diesel::delete(oldest.clone()).execute(db));
        }
        self.record(Write::Begin { command, at: time::now(), conversation: self.link.conversation });
    }

    pub fn end_command(&mut self, end: CommandEnd) {
        self.record(Write::End(end));
        if !self.backlog.stalled {
            self.expire_if_due();
        }
    }

    fn record(&mut self, write: Write) {
        self.backlog.bytes += write.bytes();
        self.backlog.writes.push_back(write);
        self.catch_up();
        while self.backlog.bytes > MAX_BACKLOG_BYTES {
            self.backlog.pop();
        }
    }

    /// Tries the waiting writes, in order.
    pub(super) fn catch_up(&mut self) {
        let wait = if self.backlog.stalled { RETRY_WAIT } else { LOCK_WAIT };
        while let Some(write) = self.backlog.writes.front() {
            if let Err(error) = self.link.run_within(wait, |db| write.apply(db, &self.run_dir)) {
                if !std::mem::replace(&mut self.backlog.stalled, true) {
                    self.link.notify(format!("{error}; commands still run, and are recorded once it can be written"));
                }
                return;
            }
            self.backlog.pop();
        }
        self.backlog.stalled = false;
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        self.catch_up();
    }
}
