//! Ten times the work must cost no more than ten times the time.

use diesel::{Connection, SqliteConnection, connection::SimpleConnection};
use serde_json::json;

use crate::{harness::*, measure::*};

const TENFOLD: f64 = 10.0;

pub fn output() {
    let mut t = Terminal::new();
    write_log(&t, "small.log", 10);
    write_log(&t, "big.log", 100);
    t.run("1");
    keep_reading(t.tab());
    compare("100 MB of output against 10 MB", TENFOLD, 5, || {
        (millis(|| drop(t.run("cat big.log"))), millis(|| drop(t.run("cat small.log"))))
    });
}

pub fn sessions() {
    let cost = |count: usize| {
        let mut t = Terminal::new();
        millis(|| {
            for round in 0..10 {
                let begin = |n| {
                    t.begin(
                        "execute_command",
                        json!({ "command": format!("{n} + {round}"), "session": format!("s{n}"), "timeout": 100 }),
                    )
                };
                let calls: Vec<Pending> = (0..count).map(begin).collect();
                calls
                    .into_iter()
                    .enumerate()
                    .for_each(|(n, call)| drop(expect!(t.finish(call), "output": (n + round).to_string())));
            }
        })
    };
    compare("30 sessions against 3: start, and 10 commands each", TENFOLD, 3, || (cost(30), cost(3)));
}

pub fn tabs() {
    let cost = |count: usize| {
        let mut t = Terminal::new();
        write_log(&t, "small.log", 3);
        t.run("1");
        let tabs: Vec<Tab> = (0..count).map(|_| t.tab()).collect();
        millis(|| {
            t.run("cat small.log; 'the-' + 'end'");
            for mut tab in tabs {
                while memchr::memmem::find(&std::mem::take(&mut tab.received), b"the-end").is_none() && tab.read() {}
            }
        })
    };
    compare("60 tabs against 6: until each has 3 MB of output", TENFOLD, 5, || (cost(60), cost(6)));
}

pub fn history() {
    let search = |rows: usize| {
        let mut t = Terminal::new();
        t.call("get_command_history", json!({}));
        let mut db = SqliteConnection::establish(&t.home.join("commands.db").to_string_lossy()).unwrap();
        db.batch_execute(&format!(
            "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {rows})
             INSERT INTO commands (command_id, command_text, source, session, status, exit_code, success, executed_at)
             SELECT 'c' || i, 'git commit -m ''change number ' || i || ' of the order service''', 'ai', 'main', 'completed', 0, 1,
                    unixepoch() - {rows} + i FROM n"
        ))
        .unwrap();
        // Only the oldest row matches, so every row is looked at.
        let once = |_| {
            millis(|| {
                assert_eq!(
                    t.call("get_command_history", json!({ "query": "number 1 of" }))["commands"][0]["command_id"],
                    "c1"
                )
            })
        };
        percentile((0..21).map(once).collect(), 50)
    };
    let (most, many, few) = (search(1_000_000), search(100_000), search(10_000));
    report("a search of 100,000 history rows", many, 50.0, "ms", "");
    compare("100,000 history rows against 10,000", TENFOLD, 1, || (many, few));
    compare("1,000,000 history rows against 100,000", TENFOLD, 1, || (most, many));
}
