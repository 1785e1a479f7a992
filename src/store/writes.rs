//! The two statements that every command costs.
//!
//! They are spelled out so that each is prepared once. diesel's own `update` is prepared at every call, which nearly
//! doubles its time, and its `insert_into` builds its text again to look it up.

use diesel::prelude::*;
use diesel::query_builder::{AstPass, QueryFragment, QueryId};
use diesel::query_dsl::methods::ExecuteDsl;
use diesel::sql_types::{BigInt, Bool, Double, Integer, Nullable, Text};
use diesel::sqlite::Sqlite;

use super::{CommandEnd, NewCommand};

pub const RUNNING: &str = "running";
pub const INTERRUPTED: &str = "interrupted";
const COMPLETED: &str = "completed";

pub enum Write {
    Begin { command: NewCommand, at: f64, conversation: Option<i64> },
    End(CommandEnd),
}

impl Write {
    pub fn apply(&self, db: &mut SqliteConnection, run_dir: &str) -> QueryResult<usize> {
        match self {
            Write::Begin { command, at, conversation } => {
                ExecuteDsl::execute(Insert { command, at: *at, conversation: *conversation, run_dir }, db)
            }
            Write::End(end) => ExecuteDsl::execute(Update::of(end), db),
        }
    }
}

#[derive(QueryId)]
struct Insert<'a> {
    command: &'a NewCommand,
    at: f64,
    conversation: Option<i64>,
    run_dir: &'a str,
}

impl QueryFragment<Sqlite> for Insert<'_> {
    fn walk_ast<'b>(&'b self, mut out: AstPass<'_, 'b, Sqlite>) -> QueryResult<()> {
        out.push_sql(
            "INSERT OR IGNORE INTO commands
             (command_id, command_text, source, session, cwd, status, run_dir, executed_at, conversation_id) VALUES (",
        );
        let NewCommand { id, text, source, session, cwd } = self.command;
        for value in [id, text, source.as_str(), session, cwd, RUNNING, self.run_dir] {
            out.push_bind_param::<Text, str>(value)?;
            out.push_sql(", ");
        }
        out.push_bind_param::<Double, _>(&self.at)?;
        out.push_sql(", ");
        out.push_bind_param::<Nullable<BigInt>, _>(&self.conversation)?;
        out.push_sql(")");
        Ok(())
    }
}

#[derive(QueryId)]
struct Update<'a> {
    id: &'a str,
    exit_code: Option<i32>,
    success: Option<bool>,
    duration_ms: i64,
    line_count: i64,
}

impl<'a> Update<'a> {
    fn of(end: &'a CommandEnd) -> Self {
        Update {
            id: &end.id,
            exit_code: end.exit_code,
            success: end.exit_code.map(|code| code == 0),
            duration_ms: end.duration_ms as i64,
            line_count: end.line_count as i64,
        }
    }
}

impl QueryFragment<Sqlite> for Update<'_> {
    fn walk_ast<'b>(&'b self, mut out: AstPass<'_, 'b, Sqlite>) -> QueryResult<()> {
        out.push_sql("UPDATE commands SET run_dir = NULL, status = ");
        out.push_bind_param::<Text, str>(if self.exit_code.is_some() { COMPLETED } else { INTERRUPTED })?;
        out.push_sql(", exit_code = ");
        out.push_bind_param::<Nullable<Integer>, _>(&self.exit_code)?;
        out.push_sql(", success = ");
        out.push_bind_param::<Nullable<Bool>, _>(&self.success)?;
        out.push_sql(", duration_ms = ");
        out.push_bind_param::<BigInt, _>(&self.duration_ms)?;
        out.push_sql(", line_count = ");
        out.push_bind_param::<BigInt, _>(&self.line_count)?;
        out.push_sql(" WHERE command_id = ");
        out.push_bind_param::<Text, _>(self.id)
    }
}
