//! Searches among a million commands and a million calls, and what a command waits meanwhile.

use std::{
    thread,
    time::{Duration, Instant},
};

use diesel::{connection::SimpleConnection, dsl::sql, prelude::*, sql_types::BigInt};
use serde_json::json;

use crate::{harness::*, measure::*};

const ROWS: i64 = 1_000_000;
const TARGET_MS: f64 = 100.0;
/// In the oldest row alone, in one row amid like ones, in none, in none and short (twice), and in every row.
const QUERIES: [&str; 6] = ["number 1 of", "number 543210", "kubectl", "zq", "^", "git commit"];
/// Every row has each three letters of it and none has the whole, so the index rules out nothing.
const WORST_QUERY: &str = "change of the";

pub fn run() {
    let mut t = Terminal::with_shell("bash");
    t.run("true");
    let quiet = round_trips(&mut t);
    let mut db = SqliteConnection::establish(&t.home.join("commands.db").to_string_lossy()).unwrap();
    fill(&mut db);

    let began = Instant::now();
    let mut while_indexing = Vec::new();
    while sql::<BigInt>("SELECT min(indexed_to) FROM search_progress").get_result::<i64>(&mut db).unwrap() < ROWS {
        while_indexing.push(millis(|| drop(t.run("true"))));
        thread::sleep(Duration::from_secs(3));
    }
    let detail = format!("{quiet:.1} ms otherwise; indexing took {:.0} s", began.elapsed().as_secs_f64());
    report("a command while the index fills", percentile(while_indexing, 50), quiet + 10.0, "ms", &detail);

    for query in QUERIES.into_iter().chain([WORST_QUERY]) {
        let history = median(|| drop(t.call("get_command_history", json!({ "query": query }))));
        report(&format!("1,000,000 commands: {query}"), history, TARGET_MS, "ms", "");
        let activity = median(|| drop(t.prints(&["activity", query])));
        report(&format!("1,000,000 calls: {query}"), activity, TARGET_MS, "ms", "with the program's start");
    }

    let beside_search = (0..9).map(|_| {
        let search = t.begin("get_command_history", json!({ "query": WORST_QUERY }));
        thread::sleep(SETTLE);
        let took = millis(|| drop(t.run("true")));
        t.finish(search);
        (took, quiet)
    });
    compare_pairs("a command beside the slowest search, against alone", 2.0, beside_search);
}

fn median(mut work: impl FnMut()) -> f64 {
    percentile((0..5).map(|_| millis(&mut work)).collect(), 50)
}

fn round_trips(t: &mut Terminal) -> f64 {
    let once = |_| {
        thread::sleep(SETTLE);
        millis(|| drop(t.run("true")))
    };
    percentile((0..21).map(once).collect(), 50)
}

/// A few hundred rows more than `ROWS`, since the last ones may stay unindexed.
fn fill(db: &mut SqliteConnection) {
    let rows = format!(
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {ROWS} + 300),
         r AS (SELECT 'c' || i AS id, unixepoch() - {ROWS} + i AS at,
               'git commit -m ''change number ' || i || ' of the order service''' AS text FROM n)"
    );
    db.batch_execute(&format!(
        "PRAGMA busy_timeout = 10000;
         {rows} INSERT INTO commands (command_id, command_text, source, session, status, exit_code, success, executed_at)
         SELECT id, text, 'ai', 'main', 'completed', 0, 1, at FROM r;
         {rows} INSERT INTO calls (at, serial, client, tool, session, state, command_id, summary, arguments, result)
         SELECT at, 0, 'bench', 'execute_command', 'main', 'ok', id, text, json_object('command', text),
                json_object('command_id', id, 'status', 'completed', 'exit_code', 0, 'output', '1 file changed') FROM r"
    ))
    .unwrap();
}
