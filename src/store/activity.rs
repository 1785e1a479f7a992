//! The activity record: each tool call of the AI's, with its result.

use anyhow::Result;
use diesel::dsl::sql;
use diesel::prelude::*;
use diesel::sql_types::{Bool, Text};
use diesel::sqlite::Sqlite;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::history::Listed;
use super::schema::calls;
use super::search_index::CALLS;
use super::{HistoryQuery, Store, time};

/// Bounds the results of one command that the page gets in one answer. Hundreds of the default size fit.
const MAX_GIVEN_BYTES: usize = 2 << 20;

/// Finds a call's row again. Its id will not do, since the row may be held back and have none yet.
#[derive(Clone, Copy, Debug)]
pub struct CallKey {
    pub(super) at: f64,
    pub(super) serial: i32,
}

impl CallKey {
    pub fn now() -> Self {
        Self { at: time::now(), serial: rand::random() }
    }
}

#[derive(Clone, Debug)]
pub struct NewCall {
    pub key: CallKey,
    pub client: String,
    pub tool: String,
    pub session: Option<String>,
    /// The command, path or name that a listing shows.
    pub summary: String,
    /// JSON.
    pub arguments: String,
}

#[derive(Clone, Debug)]
pub struct CallEnd {
    pub key: CallKey,
    pub outcome: Outcome,
    pub duration_ms: u64,
    /// The command that it started, or acted on.
    pub command_id: Option<String>,
    /// The session that it turned out to use, such as a background one.
    pub session: Option<String>,
    /// A new summary and arguments, for input that the program has shown.
    pub shown_input: Option<(String, String)>,
    /// The text of the saved script that it ran.
    pub script: Option<String>,
    /// What it changed in a file.
    pub diff: Option<String>,
    /// JSON.
    pub result: Option<String>,
}

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Ok,
    Failed,
    Refused,
    TimedOut,
    /// The client cancelled it.
    Interrupted,
    /// The person had not answered yet. If it runs later, that gets a row of its own.
    AwaitingApproval,
    /// It left its command running, so the command's row tells the rest.
    Started,
}

impl Outcome {
    pub(super) fn as_str(self) -> &'static str {
        match self {
            Outcome::Ok => "ok",
            Outcome::Failed => "failed",
            Outcome::Refused => "refused",
            Outcome::TimedOut => "timed_out",
            Outcome::Interrupted => "interrupted",
            Outcome::AwaitingApproval => "awaiting_approval",
            Outcome::Started => "started",
        }
    }
}

/// A call as a listing shows it.
#[derive(Clone, Debug, Queryable)]
pub struct CallSummary {
    pub client: String,
    pub tool: String,
    pub session: Option<String>,
    pub summary: String,
    pub command_id: Option<String>,
    pub duration_ms: Option<i64>,
    /// `running`, or an [`Outcome`] other than `started`.
    pub state: String,
}

/// The long parts of a call's row.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct CallContent {
    pub arguments: Value,
    /// Null if the call has not been answered, or results are not kept.
    pub result: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub script: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
}

/// The results that the AI was given for one command.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct GivenResults {
    /// Oldest first.
    pub results: Vec<Value>,
    /// The tool that gave each.
    pub tools: Vec<String>,
    /// Earlier results that did not fit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub omitted: Option<i64>,
}

type Calls = calls::BoxedQuery<'static, Sqlite>;

/// A call's state as of now: its server may have died, or the command that it left running may have ended.
fn present_state(own_run_dir: &str) -> Box<dyn BoxableExpression<calls::table, Sqlite, SqlType = Text>> {
    let state = sql::<Text>("(CASE state WHEN 'running' THEN iif(server_is_gone(run_dir, ")
        .bind::<Text, _>(own_run_dir.to_owned())
        .sql(
            "), 'interrupted', 'running') WHEN 'started' THEN coalesce((
                SELECT CASE WHEN exit_code = 0 THEN 'ok' WHEN exit_code <> 0 THEN 'failed'
                WHEN status = 'running' AND NOT server_is_gone(commands.run_dir, ",
        )
        .bind::<Text, _>(own_run_dir.to_owned())
        .sql(
            ") THEN 'running' ELSE 'interrupted' END
            FROM commands WHERE commands.command_id = calls.command_id), 'interrupted') ELSE state END)",
        );
    Box::new(state)
}

fn matching(query: &HistoryQuery, own_run_dir: &str) -> Calls {
    let mut rows = calls::table.into_boxed();
    if let Some(period) = &query.period {
        rows = rows.filter(calls::at.ge(period.start).and(calls::at.lt(period.end)));
    }
    if let Some(session) = &query.session {
        rows = rows.filter(calls::session.eq(session.clone()));
    }
    if let Some(client) = &query.client {
        rows = rows.filter(calls::client.eq(client.clone()));
    }
    if query.failed_only {
        rows = rows.filter(present_state(own_run_dir).ne_all(["ok", "running", "awaiting_approval"]));
    }
    if let Some(text) = &query.text {
        let search = sql::<Bool>(&format!("instr(upper_case({}), ", CALLS.text));
        rows = rows.filter(search.bind::<Text, _>(text.to_uppercase()).sql(")"));
    }
    rows
}

fn list(db: &mut SqliteConnection, rows: Calls, own_run_dir: &str) -> QueryResult<Vec<Listed<CallSummary>>> {
    use calls::{at, client, command_id, duration_ms, id, session, summary, tool};
    let columns = (client, tool, session, summary, command_id, duration_ms, present_state(own_run_dir));
    let rows: Vec<(i64, f64, CallSummary)> = rows.select((id, at, columns)).load(db)?;
    Ok(rows.into_iter().map(|row| Listed { id: row.0, at: row.1, row: row.2 }).collect())
}

fn parse(json: Option<String>) -> Value {
    json.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default()
}

impl Store {
    /// The matching calls with an id below `before`, newest first.
    pub fn calls_before(&mut self, query: &HistoryQuery, before: i64) -> Result<Vec<Listed<CallSummary>>> {
        self.write_pending();
        self.database.run(|db| {
            CALLS.search(db, query, before, |db, ids, limit| {
                let rows = matching(query, &self.run_dir).filter(sql::<Bool>(ids));
                list(db, rows.order(calls::id.desc()).limit(limit), &self.run_dir)
            })
        })
    }

    pub(super) fn call(&mut self, id: i64) -> Result<Option<Listed<CallSummary>>> {
        Ok(self.database.run(|db| list(db, calls::table.find(id).into_boxed(), &self.run_dir))?.pop())
    }

    /// Empty if the call has been removed.
    pub fn call_content(&mut self, id: i64) -> Result<CallContent> {
        let columns = (calls::arguments, calls::result, calls::script, calls::diff);
        let found = self.database.run(|db| calls::table.find(id).select(columns).first(db).optional())?;
        Ok(found.map_or_else(CallContent::default, |(arguments, result, script, diff)| CallContent {
            arguments: parse(Some(arguments)),
            result: parse(result),
            script,
            diff,
        }))
    }

    pub fn given_results(&mut self, command_id: &str) -> Result<GivenResults> {
        self.write_pending();
        let answered = calls::table.filter(calls::command_id.eq(command_id)).filter(calls::result.is_not_null());
        self.database.run(|db| {
            let (mut given, mut bytes) = (GivenResults::default(), 0);
            let total: i64 = answered.count().get_result(db)?;
            let newest_first = answered.order(calls::id.desc()).select((calls::tool, calls::result));
            for row in newest_first.load_iter::<(String, Option<String>), _>(db)? {
                let (tool, result) = row?;
                bytes += result.as_ref().map_or(0, String::len);
                if bytes > MAX_GIVEN_BYTES {
                    given.omitted = Some(total - given.results.len() as i64);
                    break;
                }
                given.tools.push(tool);
                given.results.push(parse(result));
            }
            given.tools.reverse();
            given.results.reverse();
            Ok(given)
        })
    }
}
