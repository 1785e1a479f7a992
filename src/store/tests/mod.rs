//! The store against real SQLite files.

mod daily;
mod faults;
mod moving_in;

use std::fs;

use diesel::connection::SimpleConnection;
use diesel::prelude::*;
use tempfile::TempDir;

use super::*;
use crate::id::CommandId;

struct Home(TempDir);

/// A store with the lock that shows that it lives.
struct Server {
    store: Store,
    _run_dir: RunDir,
}

impl Home {
    fn new() -> Home {
        Home(tempfile::Builder::new().prefix("100% é#").tempdir().unwrap())
    }

    fn file(&self) -> PathBuf {
        self.0.path().join("commands.db")
    }

    fn start(&self, retention_days: Option<u32>) -> Server {
        let run_dir = RunDir::claim(self.0.path()).unwrap();
        let options = StoreOptions {
            path: self.file(),
            home: self.0.path().into(),
            server_id: run_dir.id().into(),
            retention_days,
        };
        Server { store: Store::open(options), _run_dir: run_dir }
    }

    /// As another program would.
    fn execute(&self, sql: &str) -> SqliteConnection {
        let mut db = SqliteConnection::establish(self.file().to_str().unwrap()).unwrap();
        db.batch_execute(sql).unwrap();
        db
    }

    fn files_named(&self, part: &str) -> Vec<PathBuf> {
        let paths = fs::read_dir(self.0.path()).unwrap().map(|entry| entry.unwrap().path());
        paths.filter(|path| path.file_name().unwrap().to_string_lossy().contains(part)).collect()
    }
}

impl Server {
    fn begin(&mut self, text: &str) -> String {
        let id = CommandId::random().to_string();
        let (session, cwd) = ("main".into(), "/here".into());
        self.store.begin_command(NewCommand {
            id: id.clone(),
            text: text.into(),
            source: Author::Person,
            session,
            cwd,
        });
        id
    }

    fn run(&mut self, text: &str, exit_code: i32) -> String {
        let id = self.begin(text);
        self.store.end_command(CommandEnd {
            id: id.clone(),
            exit_code: Some(exit_code),
            duration_ms: 5,
            line_count: 2,
        });
        id
    }

    fn rows(&mut self) -> Vec<HistoryRow> {
        self.store.history(&everything()).unwrap()
    }

    fn texts(&mut self) -> Vec<String> {
        texts(self.rows())
    }
}

fn everything() -> HistoryQuery {
    HistoryQuery::parse(None, None, None, false, i64::MAX).unwrap()
}

fn texts(rows: Vec<HistoryRow>) -> Vec<String> {
    rows.into_iter().map(|row| row.command_text).collect()
}

fn refusal<T>(outcome: Result<T>) -> String {
    format!("{:#}", outcome.err().expect("it should be refused"))
}
