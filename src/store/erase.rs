//! Erases rows so that nothing of them stays in the database's files.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use diesel::connection::SimpleConnection;
use diesel::dsl::sql;
use diesel::prelude::*;
use diesel::sql_types::Text;
use diesel::sqlite::WalCheckpointMode;

use super::schema::{AnyText, calls, commands};
use super::search_index::{CALLS, COMMANDS, Index};
use super::{RowId, Store, backup, history, open};

/// For other servers' writes and searches to end. The person is waiting for just this.
const ERASE_WAIT: Duration = Duration::from_secs(20);
/// The columns of text in powershell-terminal-mcp's `commands`, and those that we added.
const EARLIER_COLUMNS: &str = "command_text, output_text, error_context";
const ADDED_COLUMNS: &str = "cwd, session, host";
const CALL_COLUMNS: &str =
    "client, tool, session, summary, json_strings(arguments), script, diff, json_strings(result)";

#[derive(Debug, Default, PartialEq)]
pub struct Erased {
    /// Their output is still to be removed.
    pub command_ids: Vec<String>,
    pub calls: usize,
    pub conversation_labels: usize,
    pub scripts: Vec<String>,
}

impl Erased {
    pub fn rows(&self) -> usize {
        self.command_ids.len() + self.calls
    }
}

impl Store {
    /// Deletes a row, its command, and every call about that command. [`scrub`] must follow.
    pub fn erase_row(&mut self, row: &RowId) -> Result<Erased> {
        ensure!(self.write_pending(), "the database is locked or full, so nothing was erased");
        self.database.note_change();
        let erased = self.database.run(|db| {
            db.immediate_transaction(|db| {
                let (call_ids, command_id) = match row {
                    RowId::Call(id) => {
                        let found = calls::table.find(id).select(calls::command_id).first(db).optional()?;
                        (found.iter().map(|_| *id).collect(), found.flatten())
                    }
                    RowId::Command(id) => (Vec::new(), Some(id.clone())),
                };
                let command_ids =
                    command_id.map_or(Ok(Vec::new()), |id| history::with_id(&id).select(commands::id).load(db))?;
                delete(db, &command_ids, call_ids)
            })
        })?;
        ensure!(erased.rows() > 0, "this row is no longer in the record");
        Ok(erased)
    }
}

/// Deletes every row that holds `text`, in just that letter case. The file may be in use. [`scrub`] must follow.
pub fn forget(path: &Path, text: &str) -> Result<Erased> {
    let Some((mut db, format)) = open::for_erasing(path, ERASE_WAIT)? else { return Ok(Erased::default()) };
    let erased = db.immediate_transaction(|db| {
        let mut erased = Erased::default();
        if format == open::Contents::Predecessor {
            let id = "CAST(id AS TEXT)";
            erased.command_ids = where_holds(db, "DELETE FROM commands", EARLIER_COLUMNS, text, Some(id))?;
        } else {
            let ids = |db: &mut SqliteConnection, table: &str, columns: &str| {
                let ids = where_holds(db, &format!("SELECT CAST(id AS TEXT) FROM {table}"), columns, text, None)?;
                QueryResult::Ok(ids.iter().filter_map(|id| id.parse().ok()).collect::<Vec<i64>>())
            };
            let commands = ids(db, "commands", &format!("{EARLIER_COLUMNS}, {ADDED_COLUMNS}"))?;
            let calls = ids(db, "calls", CALL_COLUMNS)?;
            erased = delete(db, &commands, calls)?;
        }
        let clear_label = "UPDATE conversations SET label = NULL, status = 'erased'";
        erased.conversation_labels = where_holds(db, clear_label, "label, status", text, Some("''"))?.len();
        erased.scripts = where_holds(db, "DELETE FROM scripts", "name, content", text, Some("coalesce(name, '')"))?;
        QueryResult::Ok(erased)
    })?;
    Ok(erased)
}

/// Runs `statement` on the rows in which one of `columns` holds `text`, and gives the texts that it selects or returns.
fn where_holds(
    db: &mut SqliteConnection,
    statement: &str,
    columns: &str,
    text: &str,
    returning: Option<&str>,
) -> QueryResult<Vec<String>> {
    let rows: Vec<AnyText> = sql::<Text>(&format!("{statement} WHERE instr(concat_ws(char(10), {columns}), "))
        .bind::<Text, _>(text)
        .sql(&returning.map_or(")".into(), |column| format!(") RETURNING {column}")))
        .load(db)?;
    Ok(rows.into_iter().map(String::from).collect())
}

/// Deletes these commands and calls, and the calls about these commands.
fn delete(db: &mut SqliteConnection, commands: &[i64], mut calls: Vec<i64>) -> QueryResult<Erased> {
    let mut command_ids = Vec::new();
    for id in commands {
        let command_id: Option<String> = commands::table.find(id).select(commands::command_id).first(db)?;
        let command_id = command_id.unwrap_or_else(|| id.to_string());
        calls.extend(calls::table.filter(calls::command_id.eq(&command_id)).select(calls::id).load::<i64>(db)?);
        command_ids.push(command_id);
    }
    delete_rows(db, &COMMANDS, commands)?;
    Ok(Erased { command_ids, calls: delete_rows(db, &CALLS, &calls)?, ..Erased::default() })
}

fn delete_rows(db: &mut SqliteConnection, index: &Index, ids: &[i64]) -> QueryResult<usize> {
    let (table, list) = (index.table, ids.iter().map(i64::to_string).collect::<Vec<_>>().join(","));
    // FTS5 only marks a row as deleted, and its terms spell its text. So the index is emptied, and fills again later.
    if !ids.is_empty() {
        db.batch_execute(&format!(
            "INSERT INTO {table}_search ({table}_search) VALUES ('delete-all');
             UPDATE search_progress SET indexed_to = 0 WHERE name = '{table}'"
        ))?;
    }
    diesel::sql_query(format!("DELETE FROM {table} WHERE id IN ({list})")).execute(db)
}

/// Rewrites the file and empties its log, since deleted rows stay in the free space of both.
pub fn scrub(path: &Path) -> Result<()> {
    let rewrite = || {
        let Some((mut db, _)) = open::for_erasing(path, ERASE_WAIT)? else { return Ok(()) };
        db.batch_execute("VACUUM")?;
        ensure!(!db.wal_checkpoint(None, WalCheckpointMode::Truncate)?.busy, "another program is reading it");
        Ok(())
    };
    rewrite().with_context(|| format!("the rows are deleted, but {} may still hold traces of them", path.display()))
}

/// The copies of the database that were made before it was moved in, and those set aside as damaged.
pub fn copies_of(path: &Path) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let labelled = |label: &str| {
        let prefix = format!("{}.{label}", path.file_name().unwrap_or_default().to_string_lossy());
        let entries = path.parent().into_iter().flat_map(fs::read_dir).flatten().flatten();
        entries
            .filter(|entry| entry.file_name().to_string_lossy().starts_with(&prefix))
            .map(|entry| entry.path())
            .collect()
    };
    (labelled(backup::BEFORE_MOVE), labelled(backup::DAMAGED))
}
