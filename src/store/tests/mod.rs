//! The store against real SQLite files.

mod activity;
mod daily;
mod erasing;
mod faults;
mod moving_in;
mod released;
mod search;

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
            host: None,
            conversation: InConversation::Latest,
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

    /// A call that has been answered.
    fn call(&mut self, arguments: serde_json::Value, result: serde_json::Value, outcome: Outcome) {
        let key = self.begin_call(arguments);
        self.end_call(key, result, outcome);
    }

    fn begin_call(&mut self, arguments: serde_json::Value) -> CallKey {
        let field = |name: &str| arguments[name].as_str().map(str::to_owned);
        let key = CallKey::now();
        self.store.begin_call(NewCall {
            key,
            client: "tests".into(),
            tool: "execute_command".into(),
            session: field("session"),
            summary: field("command").unwrap_or_default(),
            arguments: arguments.to_string(),
        });
        key
    }

    fn end_call(&mut self, key: CallKey, result: serde_json::Value, outcome: Outcome) {
        self.store.end_call(CallEnd {
            key,
            outcome,
            duration_ms: 5,
            command_id: result["command_id"].as_str().map(str::to_owned),
            session: None,
            shown_input: None,
            script: None,
            diff: None,
            result: Some(result.to_string()),
        });
    }

    fn index(&mut self) {
        while self.store.index_some().unwrap() {}
    }

    /// The summaries of all rows of the timeline that match, read a few at a time.
    fn timeline(&mut self, query: HistoryQuery) -> Vec<String> {
        let (query, mut summaries, mut cursor) = (HistoryQuery { limit: 7, ..query }, Vec::new(), None);
        loop {
            let (rows, next) = self.store.timeline(&query, cursor.as_deref()).unwrap();
            summaries.extend(rows.into_iter().map(|row| row.summary));
            if next.is_none() {
                return summaries;
            }
            cursor = next;
        }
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

fn holding(text: &str) -> HistoryQuery {
    HistoryQuery { text: Some(text.into()), ..everything() }
}

fn texts(rows: Vec<HistoryRow>) -> Vec<String> {
    rows.into_iter().map(|row| row.command_text).collect()
}

fn refusal<T>(outcome: Result<T>) -> String {
    format!("{:#}", outcome.err().expect("it should be refused"))
}
