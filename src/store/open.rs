//! Opens a database file: finds out whose it is, and brings it up to date.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use diesel::connection::SimpleConnection;
use diesel::dsl::sql;
use diesel::migration::MigrationSource;
use diesel::prelude::*;
use diesel::sql_types::{BigInt, Text};
use diesel::sqlite::Sqlite;
use diesel_migrations::{EmbeddedMigrations, MigrationHarness, embed_migrations};

use super::fault::Fault;
use super::{StoreOptions, backup, functions, retention, run_dir};
use crate::platform::create_private_file;

const MIGRATIONS: EmbeddedMigrations = embed_migrations!();

/// How long a call waits for another program's lock: far longer than another server holds one, short enough not to stall a command.
pub const LOCK_WAIT: Duration = Duration::from_secs(1);
/// For work that is tried again later, and once a lock is known to be held for long.
pub const BRIEF_LOCK_WAIT: Duration = Duration::from_millis(10);
/// Between tries for a lock that SQLite does not wait for: about as long as another server holds it.
const RETRY_PAUSE: Duration = Duration::from_millis(2);
/// Holds the pages that writes touch. A search reads each page once, so a larger cache would only fill and stay full.
const CACHE_KIB: u32 = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum Contents {
    Empty,
    /// The tables of powershell-terminal-mcp.
    Predecessor,
    Outdated,
    Current,
}

pub struct Opened {
    pub db: SqliteConnection,
    /// Where the file was copied, if this call moved it in.
    pub copy: Option<PathBuf>,
}

pub fn for_writing(options: &StoreOptions, wait: Duration) -> Result<Opened> {
    // SQLite finds a file's log by name at the first read. Were another server to replace a damaged file just before that,
    // we would pair the old file with the new one's log. If the home cannot be locked, no other server can replace it.
    let _home_lock = run_dir::lock_home(&options.home);
    if !options.path.exists() {
        // SQLite would make it readable by all. Its own error says more than these would.
        let _ = options.path.parent().map(fs::create_dir_all);
        let _ = create_private_file(&options.path);
    }
    let mut db = connect(&uri(&options.path, "rwc"))?;
    db.set_busy_timeout(wait);
    // Foreign keys are off because moved-in rows may name conversations that are gone.
    db.batch_execute("PRAGMA foreign_keys = OFF")?;
    let mut copy = None;
    match db.transaction(inspect)? {
        Contents::Current => {}
        Contents::Empty => {
            // There is nothing to lose yet, and waiting for the disk would be most of the start-up time.
            db.batch_execute("PRAGMA synchronous = OFF")?;
            use_write_ahead_log(&mut db, wait)?;
            db.immediate_transaction(migrate)?;
        }
        Contents::Outdated => db.immediate_transaction(migrate)?,
        Contents::Predecessor => copy = move_in(&mut db, options)?,
    }
    use_write_ahead_log(&mut db, wait)?;
    // Without `secure_delete`, expired rows would stay in the file's free space.
    db.batch_execute(&format!(
        "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA cache_size = -{CACHE_KIB}"
    ))?;
    Ok(Opened { db, copy })
}

pub fn for_reading(path: &Path) -> Result<SqliteConnection> {
    if !path.try_exists()? {
        return in_memory();
    }
    let mut db = connect(&read_only_uri(path))?;
    let missing_columns = match db.transaction(inspect)? {
        Contents::Empty => return in_memory(),
        Contents::Current => return Ok(db),
        Contents::Outdated => "NULL AS host",
        Contents::Predecessor => {
            "NULL AS command_id, NULL AS source, NULL AS session, NULL AS cwd, NULL AS duration_ms, NULL AS run_dir,
             NULL AS host"
        }
    };
    // An older file reads as if it had been migrated.
    db.batch_execute(&format!(
        "CREATE TEMP VIEW commands AS SELECT *, {missing_columns} FROM main.commands;
         CREATE TEMP TABLE search_progress (name, indexed_to);
         CREATE TEMP TABLE calls (id, at, client, tool, session, state, command_id, duration_ms, run_dir, summary,
                                  arguments, script, diff, result)"
    ))?;
    Ok(db)
}

/// `None` if the file is missing or empty. A file of an older release is migrated, but none is moved in.
pub fn for_erasing(path: &Path, wait: Duration) -> Result<Option<(SqliteConnection, Contents)>> {
    if !path.is_file() {
        return Ok(None);
    }
    let mut db = connect(&uri(path, "rw"))?;
    db.set_busy_timeout(wait);
    db.batch_execute("PRAGMA foreign_keys = OFF")?;
    let contents = db.transaction(inspect)?;
    if contents == Contents::Outdated {
        db.immediate_transaction(migrate)?;
    }
    Ok((contents != Contents::Empty).then_some((db, contents)))
}

/// In a folder that cannot be written, SQLite cannot make the log that it needs even to read. It can do without one
/// if it is told that the file never changes, which holds there.
pub fn read_only_uri(path: &Path) -> String {
    let plain = uri(path, "ro");
    let tried = connect(&plain).and_then(|mut db| Ok(db.batch_execute("SELECT 1 FROM sqlite_schema LIMIT 1")?));
    match tried.map_err(|error| Fault::of(&error)) {
        Err(Fault::ReadOnly | Fault::Other) => plain + "&immutable=1",
        _ => plain,
    }
}

pub fn in_memory() -> Result<SqliteConnection> {
    let mut db = connect(":memory:")?;
    migrate(&mut db)?;
    Ok(db)
}

pub fn connect(uri: &str) -> Result<SqliteConnection> {
    let mut db = SqliteConnection::establish(uri)?;
    db.set_busy_timeout(LOCK_WAIT);
    functions::register(&mut db)?;
    Ok(db)
}

/// Escapes every byte, so that nothing in a path is taken for a part of the URI.
pub fn uri(path: &Path, mode: &str) -> String {
    let escaped: String = path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
    format!("file:{escaped}?mode={mode}")
}

/// Only reads, so a file that it refuses is untouched.
fn inspect(db: &mut SqliteConnection) -> Result<Contents> {
    let tables: Vec<String> = sql::<Text>("SELECT name FROM sqlite_schema WHERE type = 'table'").load(db)?;
    if tables.is_empty() {
        return Ok(Contents::Empty);
    }
    let known = MigrationSource::<Sqlite>::migrations(&MIGRATIONS).map_err(|error| anyhow!(error))?;
    let is_known = |version: &String| known.iter().any(|known| known.name().version().to_string() == *version);
    let format: i64 = sql::<BigInt>("PRAGMA user_version").get_result(db)?;
    let mut applied: Vec<String> = Vec::new();
    if tables.iter().any(|name| name == "__diesel_schema_migrations") {
        applied = sql::<Text>("SELECT version FROM __diesel_schema_migrations").load(db)?;
    }
    if format > known.len() as i64 || !applied.iter().all(is_known) {
        bail!("it was written by a newer release; update pwsh-terminal, or set `database.path` to another file");
    }
    if applied.is_empty() {
        db.batch_execute(
            "SELECT id, conversation_id, sequence_num, command_text, exit_code, success, status, line_count,
             output_text, executed_at FROM commands LIMIT 0",
        )
        .context("it belongs to another program; set `database.path` to another file")?;
        return Ok(Contents::Predecessor);
    }
    Ok(if applied.len() < known.len() { Contents::Outdated } else { Contents::Current })
}

fn migrate(db: &mut SqliteConnection) -> Result<()> {
    db.run_pending_migrations(MIGRATIONS).map_err(|error| anyhow!(error))?;
    Ok(())
}

/// Copies and migrates under one write lock, so that of two servers only one does either.
fn move_in(db: &mut SqliteConnection, options: &StoreOptions) -> Result<Option<PathBuf>> {
    let mut copy = None;
    let outcome = db.immediate_transaction(|db| {
        if inspect(db)? == Contents::Predecessor {
            copy = Some(backup::copy(&options.path)?);
            migrate(db)?;
            retention::exempt_moved_in(db, options.retention_days)?;
        }
        anyhow::Ok(())
    });
    if outcome.is_err() {
        // The original is as it was, and the next try makes its own copy.
        let _ = copy.take().map(fs::remove_file);
    }
    outcome.map(|()| copy)
}

/// SQLite does not wait for a lock here, as that could deadlock with another server doing the same.
fn use_write_ahead_log(db: &mut SqliteConnection, wait: Duration) -> Result<()> {
    let deadline = Instant::now() + wait;
    loop {
        match db.batch_execute("PRAGMA journal_mode = WAL").map_err(anyhow::Error::from) {
            Err(error) if Fault::of(&error) == Fault::Temporary && Instant::now() < deadline => {
                std::thread::sleep(RETRY_PAUSE);
            }
            outcome => return outcome,
        }
    }
}
