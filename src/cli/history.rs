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
}

impl Search {
    pub fn run(self, config: &Config) -> Result<()> {
        config.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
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
    let time = row.executed_at.as_deref().and_then(|time| time.get(..19)).unwrap_or_default().replace('T', " ");
    let outcome = row.exit_code.map_or(row.status.clone(), |code| format!("exit {code}"));
    // A command's text must not steer the reader's terminal.
    let text = row.command_text.trim().replace('\n', " ⏎ ").replace(char::is_control, " ");
    format!("{time:19}  {:6}  {:10}  {outcome:11}  {text}", row.source.as_str(), row.session)
}
