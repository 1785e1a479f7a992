//! The page's timeline: the AI's calls and the person's commands, merged by time.

use anyhow::{Context, Result};
use schemars::JsonSchema;
use serde::Serialize;

use super::activity::{CallContent, CallSummary};
use super::history::Listed;
use super::{Author, HistoryQuery, HistoryRow, Store, time};

/// Enough of a command or a path to recognise it.
const SUMMARY_CHARS: usize = 500;
const CALL_PREFIX: &str = "call-";
const COMMAND_PREFIX: &str = "command-";

#[derive(Debug, Serialize, JsonSchema)]
pub struct TimelineRow {
    pub id: String,
    pub at: Option<String>,
    pub source: Author,
    pub summary: String,
    pub state: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration_ms: Option<i64>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct TimelineDetails {
    #[serde(flatten)]
    pub row: TimelineRow,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command_text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    #[serde(flatten)]
    pub content: Option<CallContent>,
}

/// What a row's `id` names.
#[derive(Clone, Debug)]
pub enum RowId {
    Call(i64),
    Command(String),
}

impl RowId {
    pub fn parse(id: &str) -> Result<RowId> {
        let call = id.strip_prefix(CALL_PREFIX).and_then(|number| number.parse().ok()).map(RowId::Call);
        call.or_else(|| Some(RowId::Command(id.strip_prefix(COMMAND_PREFIX)?.into())))
            .with_context(|| format!("`{id:.80}` is not the id of a row"))
    }
}

/// A page's rows, newest first, and the cursor of the next page if there is one.
pub type Paged<T> = (Vec<T>, Option<String>);

/// A cursor is an id below which to go on, for each of `N` tables.
fn parse_cursor<const N: usize>(cursor: Option<&str>) -> Result<[i64; N]> {
    let Some(cursor) = cursor else { return Ok([i64::MAX; N]) };
    let ids: Option<Vec<i64>> = cursor.split('.').map(|id| id.parse().ok()).collect();
    ids.and_then(|ids| ids.try_into().ok()).with_context(|| format!("`before` is `{cursor:.80}`, which no page gave"))
}

pub fn summary(text: &str) -> String {
    text.chars().take(SUMMARY_CHARS).collect()
}

fn command_row(command: HistoryRow) -> TimelineRow {
    let state = match command.exit_code {
        Some(0) => "ok".into(),
        Some(_) => "failed".into(),
        None => command.status,
    };
    TimelineRow {
        id: format!("{COMMAND_PREFIX}{}", command.command_id),
        at: command.executed_at,
        source: command.source,
        summary: summary(&command.command_text),
        state,
        client: None,
        tool: None,
        session: Some(command.session),
        host: command.host,
        command_id: Some(command.command_id),
        exit_code: command.exit_code,
        duration_ms: command.duration_ms,
    }
}

/// `command` is the one that the call started or acted on.
fn call_row(Listed { id, at, row: call }: Listed<CallSummary>, command: Option<&HistoryRow>) -> TimelineRow {
    let started = command.filter(|_| matches!(call.tool.as_str(), "execute_command" | "run_script" | "run_command"));
    TimelineRow {
        id: format!("{CALL_PREFIX}{id}"),
        at: time::format(Some(at)),
        source: Author::Ai,
        summary: call.summary,
        state: call.state,
        client: Some(call.client),
        tool: Some(call.tool),
        session: call.session,
        host: command.and_then(|command| command.host.clone()),
        command_id: call.command_id,
        exit_code: started.and_then(|command| command.exit_code),
        duration_ms: started.map_or(call.duration_ms, |command| command.duration_ms),
    }
}

impl Store {
    pub fn history_page(&mut self, query: &HistoryQuery, cursor: Option<&str>) -> Result<Paged<HistoryRow>> {
        let [before] = parse_cursor(cursor)?;
        let mut rows = self.commands_before(&HistoryQuery { limit: query.limit + 1, ..query.clone() }, before)?;
        let next = rows.get(query.limit as usize).map(|first| (first.id + 1).to_string());
        rows.truncate(query.limit as usize);
        Ok((rows.into_iter().map(|listed| listed.row).collect(), next))
    }

    pub fn timeline(&mut self, query: &HistoryQuery, cursor: Option<&str>) -> Result<Paged<TimelineRow>> {
        let [calls_before, commands_before] = parse_cursor(cursor)?;
        let one_more = HistoryQuery { limit: query.limit + 1, source: None, ..query.clone() };
        let (mut calls, mut commands) = (Vec::new(), Vec::new());
        if query.source != Some(Author::Person) {
            calls = self.calls_before(&one_more, calls_before)?;
        }
        if query.source != Some(Author::Ai) && query.client.is_none() {
            commands =
                self.commands_before(&HistoryQuery { source: Some(Author::Person), ..one_more }, commands_before)?;
        }

        let (mut calls, mut commands) = (calls.into_iter().peekable(), commands.into_iter().peekable());
        let mut rows = Vec::new();
        while (rows.len() as i64) < query.limit {
            let command_at = commands.peek().map_or(f64::NEG_INFINITY, |command| command.at);
            if let Some(call) = calls.next_if(|call| call.at >= command_at) {
                let command = self.command_of(&call.row)?;
                rows.push(call_row(call, command.as_ref()));
            } else if let Some(command) = commands.next() {
                rows.push(command_row(command.row));
            } else {
                break;
            }
        }
        let next = [calls.peek().map(|call| call.id), commands.peek().map(|command| command.id)];
        let [call, command] = next.map(|id| id.map_or(0, |id| id + 1));
        Ok((rows, next.iter().any(Option::is_some).then(|| format!("{call}.{command}"))))
    }

    pub fn timeline_details(&mut self, id: &RowId) -> Result<TimelineDetails> {
        const GONE: &str = "this row is no longer in the record";
        let (row, command, content) = match id {
            RowId::Call(id) => {
                let call = self.call(*id)?.context(GONE)?;
                let command = self.command_of(&call.row)?;
                (call_row(call, command.as_ref()), command, Some(self.call_content(*id)?))
            }
            RowId::Command(id) => {
                let command = self.command(id)?.context(GONE)?.row;
                (command_row(command.clone()), Some(command), None)
            }
        };
        let (command_text, cwd) = command.map(|command| (command.command_text, command.cwd)).unzip();
        Ok(TimelineDetails { row, command_text, cwd: cwd.flatten(), content })
    }

    fn command_of(&mut self, call: &CallSummary) -> Result<Option<HistoryRow>> {
        let Some(id) = &call.command_id else { return Ok(None) };
        Ok(self.command(id)?.map(|command| command.row))
    }
}
