//! Reads and searches past commands.

use std::ops::Range;

use anyhow::{Result, ensure};
use diesel::connection::DefaultLoadingMode;
use diesel::dsl::sql;
use diesel::prelude::*;
use diesel::sql_types::{Bool, Text};
use diesel::sqlite::Sqlite;
use schemars::JsonSchema;
use serde::Serialize;

use super::schema::{AnyText, commands};
use super::writes::{INTERRUPTED, RUNNING};
use super::{Author, Store, checked_limit, run_dir, time};

/// A command may be a mebibyte long; a listing of them must still fit in a model's context.
const MAX_LISTED_CHARS: usize = 2_000;
/// Escaped, this stays under SQLite's limit on the length of a LIKE pattern.
const MAX_QUERY_BYTES: usize = 10_000;

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct HistoryRow {
    pub command_id: String,
    pub command_text: String,
    pub source: Author,
    pub session: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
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

#[derive(Clone, Debug)]
pub struct HistoryQuery {
    period: Option<Range<f64>>,
    text: Option<String>,
    failed_only: bool,
    limit: i64,
}

impl HistoryQuery {
    pub fn parse(
        from: Option<&str>,
        to: Option<&str>,
        text: Option<&str>,
        failed_only: bool,
        limit: i64,
    ) -> Result<Self> {
        let [from, to] = [from, to].map(|date| date.filter(|date| !date.trim().is_empty()));
        let start = from.map(|from| time::span("from_date", from)).transpose()?.map_or(f64::MIN, |span| span.start);
        let end = to.map(|to| time::span("to_date", to)).transpose()?.map_or(f64::MAX, |span| span.end);
        ensure!(start < end, "`from_date` ({}) is after `to_date` ({})", from.unwrap_or(""), to.unwrap_or(""));
        ensure!(text.map_or(0, str::len) <= MAX_QUERY_BYTES, "`query` is over the limit of {MAX_QUERY_BYTES} bytes");
        Ok(HistoryQuery {
            period: from.or(to).map(|_| start..end),
            text: text.filter(|text| !text.is_empty()).map(str::to_owned),
            failed_only,
            limit: checked_limit(limit)?,
        })
    }

    fn newest_first(&self) -> commands::BoxedQuery<'static, Sqlite> {
        let mut rows =
            commands::table.order((commands::executed_at.desc(), commands::id.desc())).limit(self.limit).into_boxed();
        if let Some(period) = &self.period {
            rows = rows.filter(commands::executed_at.ge(period.start).and(commands::executed_at.lt(period.end)));
        }
        if self.failed_only {
            rows = rows.filter(commands::exit_code.ne(0).or(commands::success.eq(false)));
        }
        match &self.text {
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
}

diesel::define_sql_function!(fn upper_case(text: Text) -> Text);

pub fn register_functions(db: &mut SqliteConnection) -> QueryResult<()> {
    upper_case_utils::register_impl(db, |text: AnyText| String::from(text).to_uppercase())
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
    status: Option<AnyText>,
    exit_code: Option<i64>,
    success: Option<bool>,
    executed_at: Option<f64>,
    duration_ms: Option<i64>,
    run_dir: Option<String>,
}

impl Record {
    fn into_row(self, own_run_dir: &str) -> HistoryRow {
        let server_lives = || self.run_dir.as_ref().is_some_and(|dir| dir == own_run_dir || run_dir::is_alive(dir));
        HistoryRow {
            status: match self.status.map(String::from) {
                Some(status) if status == RUNNING && !server_lives() => INTERRUPTED.into(),
                Some(status) => status,
                None => "unknown".into(),
            },
            command_id: self.command_id.unwrap_or_else(|| self.id.to_string()),
            command_text: self.command_text.map(String::from).unwrap_or_default(),
            // powershell-terminal-mcp had one session, and recorded only the AI's commands.
            source: if self.source.as_deref() == Some(Author::Person.as_str()) { Author::Person } else { Author::Ai },
            session: self.session.unwrap_or_else(|| "main".into()),
            cwd: self.cwd.filter(|cwd| !cwd.is_empty()),
            exit_code: self.exit_code,
            success: self.success,
            executed_at: time::format(self.executed_at),
            duration_ms: self.duration_ms,
        }
    }
}

pub fn shortened(text: String) -> String {
    match text.char_indices().nth(MAX_LISTED_CHARS) {
        Some((end, _)) => format!("{}[... {} more characters]", &text[..end], text[end..].chars().count()),
        None => text,
    }
}

impl Store {
    pub fn command(&mut self, id: &str) -> Result<Option<StoredCommand>> {
        self.write_pending();
        let number = id.parse::<i64>().ok().filter(|number| number.to_string() == id);
        let moved_in = commands::id.nullable().eq(number).and(commands::command_id.is_null());
        let found = self.database.run(|db| {
            commands::table
                .filter(commands::command_id.eq(id).or(moved_in))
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
        let mut rows = self.list(|| query.newest_first())?;
        rows.reverse();
        Ok(rows)
    }

    /// Cuts each command as it is read, so that only one is ever in memory whole.
    pub(super) fn list(&mut self, rows: impl Fn() -> commands::BoxedQuery<'static, Sqlite>) -> Result<Vec<HistoryRow>> {
        self.write_pending();
        self.database.run(|db| {
            let records = rows().select(Record::as_select()).load_iter::<Record, DefaultLoadingMode>(db)?;
            let rows = records.map(|record| record.map(|record| record.into_row(&self.run_dir)));
            rows.map(|row| row.map(|row| HistoryRow { command_text: shortened(row.command_text), ..row })).collect()
        })
    }
}
