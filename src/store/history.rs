//! Reads and searches past commands.

use anyhow::Result;
use diesel::connection::DefaultLoadingMode;
use diesel::dsl::sql;
use diesel::prelude::*;
use diesel::sql_types::{Bool, Text};
use diesel::sqlite::Sqlite;
use schemars::JsonSchema;
use serde::Serialize;

use super::functions::server_is_gone;
use super::schema::{AnyText, commands};
use super::search_index::{COMMANDS, query_terms};
use super::writes::{INTERRUPTED, RUNNING, Write, status_of};
use super::{Author, HistoryQuery, Store, run_dir, time};

/// A command may be a mebibyte long; a listing of them must still fit in a model's context.
const MAX_LISTED_CHARS: usize = 2_000;

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct HistoryRow {
    pub command_id: String,
    pub command_text: String,
    pub source: Author,
    pub session: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    /// Where it ran, if inside another shell
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    pub status: String,
    pub exit_code: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub success: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub executed_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration_ms: Option<i64>,
}

#[derive(Clone, Debug)]
pub struct StoredCommand {
    /// With the command's whole text.
    pub row: HistoryRow,
    pub line_count: Option<i64>,
    /// Only moved-in rows have their output in the database.
    pub output: Option<String>,
}

/// A row with what orders it.
pub struct Listed<T> {
    pub id: i64,
    pub at: f64,
    pub row: T,
}

type Commands = commands::BoxedQuery<'static, Sqlite>;

fn matching(query: &HistoryQuery, own_run_dir: &str) -> Commands {
    let mut rows = commands::table.into_boxed();
    if let Some(period) = &query.period {
        rows = rows.filter(commands::executed_at.ge(period.start).and(commands::executed_at.lt(period.end)));
    }
    if query.failed_only {
        let cut_off = commands::status
            .eq(INTERRUPTED)
            .or(commands::status.eq(RUNNING).and(server_is_gone(commands::run_dir, own_run_dir.to_owned())));
        rows = rows.filter(commands::exit_code.ne(0).or(commands::success.eq(false)).or(cut_off));
    }
    // powershell-terminal-mcp's rows have no source or session.
    if let Some(source) = query.source {
        rows = rows.filter(sql::<Text>("coalesce(source, 'ai')").eq(source.as_str()));
    }
    if let Some(session) = &query.session {
        rows = rows.filter(sql::<Text>("coalesce(session, 'main')").eq(session.clone()));
    }
    match &query.text {
        None => rows,
        Some(text) if text.is_ascii() => {
            let literal = text.replace('\\', r"\\").replace('%', r"\%").replace('_', r"\_");
            rows.filter(commands::command_text.like(format!("%{literal}%")).escape('\\'))
        }
        // LIKE knows only ASCII's cases. Our function is slower, so rows of plain ASCII are ruled out first.
        Some(text) => rows.filter(
            sql::<Bool>("length(command_text) < octet_length(command_text) AND instr(upper_case(command_text), ")
                .bind::<Text, _>(text.to_uppercase())
                .sql(")"),
        ),
    }
}

#[derive(Queryable, Selectable)]
#[diesel(table_name = commands)]
struct Record {
    id: i64,
    command_id: Option<String>,
    command_text: Option<AnyText>,
    source: Option<String>,
    session: Option<String>,
    cwd: Option<String>,
    host: Option<String>,
    status: Option<AnyText>,
    exit_code: Option<i64>,
    success: Option<bool>,
    executed_at: Option<f64>,
    duration_ms: Option<i64>,
    run_dir: Option<String>,
}

impl Record {
    fn into_row(self, own_run_dir: &str) -> HistoryRow {
        HistoryRow {
            status: present_status(self.status.map(String::from), self.run_dir.as_deref(), own_run_dir),
            command_id: self.command_id.unwrap_or_else(|| self.id.to_string()),
            command_text: self.command_text.map(String::from).unwrap_or_default(),
            // powershell-terminal-mcp had one session, and recorded only the AI's commands.
            source: if self.source.as_deref() == Some(Author::Person.as_str()) { Author::Person } else { Author::Ai },
            session: self.session.unwrap_or_else(|| "main".into()),
            cwd: self.cwd.filter(|cwd| !cwd.is_empty()),
            host: self.host,
            exit_code: self.exit_code,
            success: self.success,
            executed_at: time::format(self.executed_at),
            duration_ms: self.duration_ms,
        }
    }
}

/// What was running when its server died was interrupted.
pub fn present_status(stored: Option<String>, run_dir: Option<&str>, own_run_dir: &str) -> String {
    match stored {
        Some(status) if status == RUNNING && run_dir::is_gone(run_dir, own_run_dir) => INTERRUPTED.into(),
        Some(status) => status,
        None => "unknown".into(),
    }
}

pub fn shortened(text: String) -> String {
    match text.char_indices().nth(MAX_LISTED_CHARS) {
        Some((end, _)) => format!("{}[... {} more characters]", &text[..end], text[end..].chars().count()),
        None => text,
    }
}

/// Cuts each command as it is read, so that only one is ever in memory whole.
pub fn list(db: &mut SqliteConnection, rows: Commands, own_run_dir: &str) -> QueryResult<Vec<Listed<HistoryRow>>> {
    let listed = |record: Record| {
        let (id, at, row) = (record.id, record.executed_at.unwrap_or(f64::MIN), record.into_row(own_run_dir));
        Listed { id, at, row: HistoryRow { command_text: shortened(row.command_text), ..row } }
    };
    rows.select(Record::as_select()).load_iter::<Record, DefaultLoadingMode>(db)?.map(|row| row.map(listed)).collect()
}

/// The command with this id. A moved-in command's id is its row's number.
pub fn with_id(id: &str) -> Commands {
    let number = id.parse::<i64>().ok().filter(|number| number.to_string() == id);
    let moved_in = commands::id.nullable().eq(number).and(commands::command_id.is_null());
    commands::table.filter(commands::command_id.eq(id.to_owned()).or(moved_in)).into_boxed()
}

impl Store {
    /// Also finds a command whose row is still held back.
    pub fn command(&mut self, id: &str) -> Result<Option<StoredCommand>> {
        self.write_pending();
        let mut command = match self.pending_command(id) {
            Some(command) => Some(command),
            None => self.written_command(id)?,
        };
        let end = self.pending.iter().find_map(|write| match write {
            Write::End(end) if end.id == id => Some(end),
            _ => None,
        });
        if let Some((StoredCommand { row, line_count, .. }, end)) = command.as_mut().zip(end) {
            (row.status, row.duration_ms) = (status_of(end).into(), Some(end.duration_ms as i64));
            (row.exit_code, row.success) = (end.exit_code.map(i64::from), end.exit_code.map(|code| code == 0));
            *line_count = Some(end.line_count as i64);
        }
        Ok(command)
    }

    fn pending_command(&self, id: &str) -> Option<StoredCommand> {
        let (command, at) = self.pending.iter().find_map(|write| match write {
            Write::Begin { command, at, .. } if command.id == id => Some((command.clone(), *at)),
            _ => None,
        })?;
        let row = HistoryRow {
            command_id: command.id,
            command_text: command.text,
            source: command.source,
            session: command.session,
            cwd: Some(command.cwd),
            host: command.host,
            status: RUNNING.into(),
            exit_code: None,
            success: None,
            executed_at: time::format(Some(at)),
            duration_ms: None,
        };
        Some(StoredCommand { row, line_count: None, output: None })
    }

    fn written_command(&mut self, id: &str) -> Result<Option<StoredCommand>> {
        let found = self.database.run(|db| {
            with_id(id)
                .select((Record::as_select(), commands::line_count, commands::output_text))
                .first::<(Record, _, Option<AnyText>)>(db)
                .optional()
        })?;
        Ok(found.map(|(record, line_count, output)| StoredCommand {
            row: record.into_row(&self.run_dir),
            line_count,
            output: output.map(String::from),
        }))
    }

    /// The latest rows that match, oldest first.
    pub fn history(&mut self, query: &HistoryQuery) -> Result<Vec<HistoryRow>> {
        self.write_pending();
        let mut rows = if query_terms(query).is_empty() {
            let latest = (commands::executed_at.desc(), commands::id.desc());
            self.database
                .run(|db| list(db, matching(query, &self.run_dir).order(latest).limit(query.limit), &self.run_dir))?
        } else {
            self.commands_before(query, i64::MAX)?
        };
        rows.sort_by(|one, other| one.at.total_cmp(&other.at).then(one.id.cmp(&other.id)));
        Ok(rows.into_iter().map(|listed| listed.row).collect())
    }

    /// The matching rows with an id below `before`, newest first.
    pub fn commands_before(&mut self, query: &HistoryQuery, before: i64) -> Result<Vec<Listed<HistoryRow>>> {
        self.write_pending();
        self.database.run(|db| {
            COMMANDS.search(db, query, before, |db, ids, limit| {
                let rows = matching(query, &self.run_dir).filter(sql::<Bool>(ids));
                list(db, rows.order(commands::id.desc()).limit(limit), &self.run_dir)
            })
        })
    }
}
