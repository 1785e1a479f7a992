//! History, the activity record, conversations and scripts, in one SQLite database that several servers may share.

mod activity;
mod backup;
mod conversations;
mod database;
mod erase;
mod fault;
mod functions;
mod history;
mod open;
mod query;
mod reader;
mod record;
mod retention;
mod run_dir;
mod schema;
mod scripts;
mod search_index;
#[cfg(test)]
mod tests;
mod time;
mod timeline;
mod writes;

use std::path::{Path, PathBuf};

use anyhow::Result;

pub use self::activity::{CallContent, CallEnd, CallKey, GivenResults, NewCall, Outcome};
pub use self::conversations::Conversation;
use self::database::Database;
pub use self::erase::{copies_of, forget, scrub};
pub use self::history::{HistoryRow, StoredCommand};
pub use self::query::HistoryQuery;
pub use self::reader::Reader;
use self::record::PendingWrites;
pub use self::record::{Author, CommandEnd, InConversation, NewCommand};
use self::retention::Retention;
pub use self::run_dir::{RunDir, lock_home, run_dirs};
pub use self::scripts::Script;
pub use self::time::format as format_time;
pub use self::timeline::{RowId, TimelineDetails, TimelineRow, summary};

/// Rows in one answer, whatever `limit` asks for: with long commands that is already tens of megabytes.
const MAX_ROWS: i64 = 20_000;

#[derive(Clone)]
pub struct StoreOptions {
    pub path: PathBuf,
    pub home: PathBuf,
    /// The id of this server's [`RunDir`].
    pub server_id: String,
    /// `None` when the owner has not set it.
    pub retention_days: Option<u32>,
}

pub struct Store {
    database: Database,
    /// This server's [`RunDir`]. Its running rows hold the whole path, so that a server with another home can check its lock.
    run_dir: String,
    pending: PendingWrites,
    retention: Retention,
}

impl Store {
    /// Never fails: the terminal must work without its history. [`Store::take_notice`] tells what went wrong.
    pub fn open(options: StoreOptions) -> Store {
        let mut store = Store::with_database(Database::new(options));
        store.expire_some();
        store
    }

    /// Changes nothing. A file that does not exist reads as an empty history.
    pub fn read_only(path: &Path, home: &Path) -> Result<Store> {
        let options =
            StoreOptions { path: path.into(), home: home.into(), server_id: String::new(), retention_days: None };
        Database::read_only(options).map(Store::with_database)
    }

    fn with_database(database: Database) -> Store {
        let run_dir = run_dir::parent(&database.options.home).join(&database.options.server_id);
        let run_dir = std::path::absolute(&run_dir).unwrap_or(run_dir).to_string_lossy().into_owned();
        Store { database, run_dir, pending: PendingWrites::default(), retention: Retention::default() }
    }

    /// A number that changes whenever this server or another changes the history, the activity record or the scripts.
    pub fn revision(&mut self) -> Result<i64> {
        self.database.revision()
    }

    /// Takes the notices of faults and repairs since the last call.
    pub fn take_notice(&mut self) -> Option<String> {
        self.database.take_notice()
    }
}

fn checked_limit(limit: i64) -> Result<i64> {
    anyhow::ensure!(limit >= 1, "`limit` is {limit}; it must be at least 1");
    Ok(limit.min(MAX_ROWS))
}
