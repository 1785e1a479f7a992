//! `history`: past commands, read straight from the database.

use std::io::Write;

use anyhow::Result;

use crate::{
    config::Config,
    store::{HistoryQuery, HistoryRow, Store},
};

#[derive(clap::Args)]
pub struct Search {
    /// Text within the command
    query: Option<String>,
    /// Print the rows as JSON
    #[arg(long)]
    json: bool,
    /// Only commands that failed
    #[arg(long)]
    failed: bool,
    /// How many of the latest to show
    #[arg(long, value_name = "N", default_value_t = 50)]
    limit: i64,
    /// Erase every command, call, script and kept output that holds TEXT, beyond recovery
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, conflicts_with_all = ["query", "json", "failed", "limit"])]
    forget: Option<String>,
}

impl Search {
    pub fn run(self, config: &Config) -> Result<()> {
        config.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
        if let Some(text) = &self.forget {
            return super::forget::run(text, config);
        }
        let query = HistoryQuery::parse(None, None, self.query.as_deref(), self.failed, self.limit)?;
        let rows = Store::read_only(&config.database_path(), &config.home)?.history(&query)?;
        let mut out = std::io::stdout().lock();
        if self.json {
            return Ok(writeln!(out, "{:#}", serde_json::json!(rows))?);
        }
        rows.iter().try_for_each(|row| Ok(writeln!(out, "{}", line(row))?))
    }
}

fn line(row: &HistoryRow) -> String {
    let time = local_time(row.executed_at.as_deref());
    let outcome = row.exit_code.map_or(row.status.clone(), |code| format!("exit {code}"));
    let session = row.host.as_ref().map_or(row.session.clone(), |host| format!("{}@{}", row.session, one_line(host)));
    format!("{time:19}  {:6}  {session:10}  {outcome:11}  {}", row.source.as_str(), one_line(&row.command_text))
}

/// An RFC 3339 time without its zone.
pub fn local_time(time: Option<&str>) -> String {
    time.and_then(|time| time.get(..19)).unwrap_or_default().replace('T', " ")
}

/// Stored text must not steer the reader's terminal.
pub fn one_line(text: &str) -> String {
    text.trim().replace('\n', " ⏎ ").replace(char::is_control, " ")
}
