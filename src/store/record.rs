//! Writes the start and end of each command and call, and holds them back while the database is locked or full.

use std::collections::VecDeque;

use diesel::connection::SimpleConnection;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::open::{BRIEF_LOCK_WAIT, LOCK_WAIT};
use super::writes::Write;
use super::{CallEnd, NewCall, Store, history, time};
use crate::caller::ClientId;

/// Memory for writes that wait; past it the oldest is dropped.
const MAX_PENDING_BYTES: usize = 8 << 20;
/// The history that is kept when there is no file to keep it in. Calls hold their results, so fewer of them are.
const MAX_COMMANDS_IN_MEMORY: i64 = 2_000;
const MAX_CALLS_IN_MEMORY: i64 = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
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
    /// Where it runs, if inside another shell.
    pub host: Option<String>,
    pub conversation: InConversation,
}

/// Which conversation a command belongs to.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum InConversation {
    /// The one that was last started on this server, until it ends.
    #[default]
    Latest,
    /// Its client's own, if that has one.
    Own(ClientId),
}

#[derive(Clone, Debug)]
pub struct CommandEnd {
    pub id: String,
    /// `None` when it was cut off, as by a restart.
    pub exit_code: Option<i32>,
    pub duration_ms: u64,
    pub line_count: u64,
}

#[derive(Default)]
pub struct PendingWrites {
    writes: VecDeque<Write>,
    bytes: usize,
    /// The last try failed, and a notice has said so.
    stalled: bool,
}

impl PendingWrites {
    pub fn iter(&self) -> impl Iterator<Item = &Write> {
        self.writes.iter()
    }

    fn pop(&mut self) {
        self.bytes -= self.writes.pop_front().map_or(0, |write| write.bytes());
    }
}

impl Store {
    pub fn begin_command(&mut self, mut command: NewCommand) {
        if self.database.why_in_memory().is_some() {
            command.text = history::shortened(command.text);
            self.keep_newest("commands", MAX_COMMANDS_IN_MEMORY);
        }
        let conversation = match &command.conversation {
            InConversation::Latest => self.latest_conversation(),
            InConversation::Own(client) => self.own_conversation(client),
        };
        self.record(Write::Begin { command, at: time::now(), conversation });
    }

    /// Adds a line to a command's text.
    pub fn extend_command(&mut self, id: String, statement: String) {
        self.record(Write::Extend { id, statement });
    }

    pub fn end_command(&mut self, end: CommandEnd) {
        self.record(Write::End(end));
    }

    pub fn begin_call(&mut self, call: NewCall) {
        if self.database.why_in_memory().is_some() {
            self.keep_newest("calls", MAX_CALLS_IN_MEMORY);
        }
        self.record(Write::BeginCall(call));
    }

    pub fn end_call(&mut self, end: CallEnd) {
        self.record(Write::EndCall(end));
    }

    fn keep_newest(&mut self, table: &str, rows: i64) {
        let delete = format!("DELETE FROM {table} WHERE id <= (SELECT max(id) FROM {table}) - {rows}");
        // The write that follows meets any fault again, and reports it.
        let _ = self.database.run(|db| db.batch_execute(&delete));
    }

    fn record(&mut self, write: Write) {
        self.pending.bytes += write.bytes();
        self.pending.writes.push_back(write);
        self.write_pending();
        while self.pending.bytes > MAX_PENDING_BYTES {
            self.pending.pop();
            self.database.notify("too much waits to be recorded, so the oldest of it is lost".into());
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
        let wait = if self.pending.stalled { BRIEF_LOCK_WAIT } else { LOCK_WAIT };
        while let Some(write) = self.pending.writes.front() {
            if let Err(error) = self.database.run_within(wait, |db| write.apply(db, &self.run_dir)) {
                if !std::mem::replace(&mut self.pending.stalled, true) {
                    self.database
                        .notify(format!("{error:#}; commands still run, and are recorded once it can be written"));
                }
                return false;
            }
            self.pending.pop();
            self.database.note_change();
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
