//! `activity`: the AI's calls, read straight from the database.

use std::io::Write;

use anyhow::Result;
use serde::Serialize;

use super::history::{local_time, one_line};
use crate::{
    config::Config,
    store::{CallContent, HistoryQuery, Store, format_time},
};

#[derive(clap::Args)]
pub struct Search {
    /// Text within the tool's name, its arguments or its result
    query: Option<String>,
    /// Print the calls as JSON, with their arguments and results
    #[arg(long)]
    json: bool,
    /// Only calls that failed, were refused, timed out or were cancelled
    #[arg(long)]
    failed: bool,
    /// Only the calls of the client with this name
    #[arg(long, value_name = "NAME")]
    client: Option<String>,
    /// Only the calls to this session
    #[arg(long, value_name = "NAME")]
    session: Option<String>,
    /// How many of the latest to show [default: 50, and with --json 20000, which is the most]
    #[arg(long, value_name = "N")]
    limit: Option<i64>,
}

const LISTED_CALLS: i64 = 50;

#[derive(Serialize)]
struct JsonRow<'a> {
    at: Option<String>,
    client: &'a str,
    tool: &'a str,
    session: Option<&'a str>,
    state: &'a str,
    #[serde(flatten)]
    content: CallContent,
}

impl Search {
    pub fn run(self, config: &Config) -> Result<()> {
        config.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
        let limit = self.limit.unwrap_or(if self.json { i64::MAX } else { LISTED_CALLS });
        let mut query = HistoryQuery::parse(None, None, self.query.as_deref(), self.failed, limit)?;
        (query.client, query.session) = (self.client, self.session);
        let mut store = Store::read_only(&config.database_path(), &config.home)?;
        let calls = store.calls_before(&query, i64::MAX)?;
        if let Some(oldest) = calls.last().filter(|_| self.json && self.limit.is_none())
            && !store.calls_before(&query, oldest.id)?.is_empty()
        {
            eprintln!(
                "warning: these are only the latest {} calls; narrow the search to see earlier ones",
                calls.len()
            );
        }

        // A call at a time, since all their results may not fit in memory.
        let mut out = std::io::BufWriter::new(std::io::stdout().lock());
        write!(out, "{}", if self.json { "[" } else { "" })?;
        for (index, listed) in calls.iter().rev().enumerate() {
            let (at, call) = (format_time(Some(listed.at)), &listed.row);
            let (client, tool, session, state) = (&call.client, &call.tool, call.session.as_deref(), &call.state);
            if self.json {
                let row = JsonRow { at, client, tool, session, state, content: store.call_content(listed.id)? };
                write!(out, "{}\n{}", if index == 0 { "" } else { "," }, serde_json::to_string(&row)?)?;
            } else {
                let (time, session) = (local_time(at.as_deref()), session.unwrap_or_default());
                let line = format!("{time:19}  {client:12}  {session:10}  {tool:16}  {state:11}  {}", call.summary);
                writeln!(out, "{}", one_line(&line))?;
            }
        }
        write!(out, "{}", if self.json { "\n]\n" } else { "" })?;
        Ok(out.flush()?)
    }
}
