//! Each kind of write to the history and the activity record, with its SQL. `record` queues them.

use diesel::dsl::sql;
use diesel::prelude::*;
use diesel::sql_types::BigInt;

use super::schema::{calls, commands};
use super::{CallEnd, CommandEnd, NewCall, NewCommand};

pub const RUNNING: &str = "running";
pub const INTERRUPTED: &str = "interrupted";
const COMPLETED: &str = "completed";
/// A command grows no further once it is as long as the AI's may be.
const MAX_EXTENDED_BYTES: i64 = 1 << 20;
/// What a write is counted as, beside its long texts.
const FIXED_BYTES: usize = 512;

pub enum Write {
    Begin { command: NewCommand, at: f64, conversation: Option<i64> },
    Extend { id: String, statement: String },
    End(CommandEnd),
    BeginCall(NewCall),
    EndCall(CallEnd),
}

pub fn status_of(end: &CommandEnd) -> &'static str {
    if end.exit_code.is_some() { COMPLETED } else { INTERRUPTED }
}

impl Write {
    pub fn apply(&self, db: &mut SqliteConnection, run_dir: &str) -> QueryResult<usize> {
        match self {
            Write::Begin { command, at, conversation } => diesel::insert_or_ignore_into(commands::table)
                .values((
                    commands::command_id.eq(&command.id),
                    commands::command_text.eq(&command.text),
                    commands::source.eq(command.source.as_str()),
                    commands::session.eq(&command.session),
                    commands::cwd.eq(&command.cwd),
                    commands::host.eq(&command.host),
                    commands::status.eq(RUNNING),
                    commands::run_dir.eq(run_dir),
                    commands::executed_at.eq(at),
                    commands::conversation_id.eq(conversation),
                ))
                .execute(db),
            Write::Extend { id, statement } => diesel::update(commands::table.filter(commands::command_id.eq(id)))
                .filter(sql::<BigInt>("octet_length(command_text)").lt(MAX_EXTENDED_BYTES))
                .set(commands::command_text.eq(commands::command_text.concat("\n").concat(statement)))
                .execute(db),
            Write::End(end) => diesel::update(commands::table.filter(commands::command_id.eq(&end.id)))
                .set((
                    commands::run_dir.eq(None::<&str>),
                    commands::status.eq(status_of(end)),
                    commands::exit_code.eq(end.exit_code.map(i64::from)),
                    commands::success.eq(end.exit_code.map(|code| code == 0)),
                    commands::duration_ms.eq(end.duration_ms as i64),
                    commands::line_count.eq(end.line_count as i64),
                ))
                .execute(db),
            Write::BeginCall(call) => diesel::insert_into(calls::table)
                .values((
                    calls::at.eq(call.key.at),
                    calls::serial.eq(i64::from(call.key.serial)),
                    calls::client.eq(&call.client),
                    calls::tool.eq(&call.tool),
                    calls::session.eq(&call.session),
                    calls::state.eq(RUNNING),
                    calls::run_dir.eq(run_dir),
                    calls::summary.eq(&call.summary),
                    calls::arguments.eq(&call.arguments),
                ))
                .execute(db),
            Write::EndCall(end) => diesel::update(calls::table)
                .filter(calls::at.eq(end.key.at).and(calls::serial.eq(i64::from(end.key.serial))))
                .set((
                    calls::run_dir.eq(None::<&str>),
                    calls::state.eq(end.outcome.as_str()),
                    calls::duration_ms.eq(end.duration_ms as i64),
                    calls::command_id.eq(&end.command_id),
                    end.session.as_ref().map(|session| calls::session.eq(session)),
                    end.shown_input.as_ref().map(|(summary, _)| calls::summary.eq(summary)),
                    end.shown_input.as_ref().map(|(_, arguments)| calls::arguments.eq(arguments)),
                    calls::script.eq(&end.script),
                    calls::diff.eq(&end.diff),
                    calls::result.eq(&end.result),
                ))
                .execute(db),
        }
    }

    /// About the memory that it holds.
    pub fn bytes(&self) -> usize {
        FIXED_BYTES
            + match self {
                Write::Begin { command, .. } => command.text.len(),
                Write::Extend { statement, .. } => statement.len(),
                Write::End(_) => 0,
                Write::BeginCall(call) => call.arguments.len(),
                Write::EndCall(end) => {
                    let arguments = end.shown_input.iter().map(|(_, arguments)| arguments);
                    arguments.chain(&end.script).chain(&end.diff).chain(&end.result).map(String::len).sum()
                }
            }
    }
}
