//! The writes that are held back while the database is locked or full.

use diesel::prelude::*;

use super::schema::commands;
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
            Write::Begin { command, at, conversation } => diesel::insert_or_ignore_into(commands::table)
                .values((
                    commands::command_id.eq(&command.id),
                    commands::command_text.eq(&command.text),
                    commands::source.eq(command.source.as_str()),
                    commands::session.eq(&command.session),
                    commands::cwd.eq(&command.cwd),
                    commands::status.eq(RUNNING),
                    commands::run_dir.eq(run_dir),
                    commands::executed_at.eq(at),
                    commands::conversation_id.eq(conversation),
                ))
                .execute(db),
            Write::End(end) => diesel::update(commands::table.filter(commands::command_id.eq(&end.id)))
                .set((
                    commands::run_dir.eq(None::<&str>),
                    commands::status.eq(if end.exit_code.is_some() { COMPLETED } else { INTERRUPTED }),
                    commands::exit_code.eq(end.exit_code.map(i64::from)),
                    commands::success.eq(end.exit_code.map(|code| code == 0)),
                    commands::duration_ms.eq(end.duration_ms as i64),
                    commands::line_count.eq(end.line_count as i64),
                ))
                .execute(db),
        }
    }
}
