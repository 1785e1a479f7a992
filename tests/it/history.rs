//! Conversations and history: across restarts, crashes, twins, and from powershell-terminal-mcp.

use std::fs;

use chrono::{Local, Utc};
use diesel::{Connection, SqliteConnection, connection::SimpleConnection};
use serde_json::{Value, json};

use crate::harness::*;

const EARLIER_TABLES: &str = include_str!("../../migrations/0001_earlier_tables/up.sql");

fn texts(result: &Value) -> Vec<&str> {
    result["commands"].as_array().unwrap().iter().map(|row| row["command_text"].as_str().unwrap()).collect()
}

fn history(t: &mut Terminal) -> Value {
    t.call("get_command_history", json!({}))
}

fn alter(t: &Terminal, sql: &str) {
    SqliteConnection::establish(t.home.join("commands.db").to_str().unwrap()).unwrap().batch_execute(sql).unwrap();
}

#[test]
fn a_conversation_groups_its_commands_and_keeps_the_output_of_failures() {
    let mut t = Terminal::new();
    let passed = t.run("'before'");
    let id = t.call("start_conversation", json!({ "label": "déploy'; --" }))["conversation_id"].take();
    t.run("'one'");
    let failing = format!("'why'; {}", exiting(2));
    let failed = t.run(&failing);
    expect!(t.call("end_conversation", json!({ "status": "failed" })), "ended": id);
    t.run("'after'");
    t.stop();

    expect!(t.call("list_conversations", json!({}))["conversations"][0], "id": id, "label": "déploy'; --", "status": "failed");
    let rows = t.call("get_conversation_commands", json!({ "conversation_id": id }));
    assert_eq!(texts(&rows), ["'one'", &failing]);
    expect!(rows["commands"][1], "command_id": failed["command_id"], "exit_code": 2, "success": false, "cwd": t.dir);
    expect!(t.call("get_conversation_commands", json!({ "conversation_id": id, "limit": 1 })), "next_offset": 1);
    let last = t.call("get_conversation_commands", json!({ "conversation_id": id, "offset": 1, "limit": 1 }));
    assert_eq!(texts(&expect!(last, "next_offset": null)), [&failing]);
    expect!(t.call("get_command_output", json!({ "command_id": failed["command_id"] })), "output": "why");
    assert_has(&t.refused("get_command_output", json!({ "command_id": passed["command_id"] }))["error"], "kept");
    assert_has(&t.refused("end_conversation", json!({}))["error"], "no conversation is active");
    assert_has(&t.refused("get_conversation_commands", json!({ "conversation_id": 99 }))["error"], "99");
}

#[test]
fn history_is_searched_by_day_text_and_failure() {
    let mut t = Terminal::new();
    let (today, commands) = (|| Local::now().date_naive().to_string(), ["'100% Été'", "'100 times'", "throw 'x'"]);
    let first_day = today();
    commands.iter().for_each(|command| drop(t.run(command)));
    let searches = [
        (json!({ "from_date": first_day, "to_date": today() }), &commands[..]),
        (json!({ "from_date": "2001-01-01", "to_date": "2001-01-02" }), &[]),
        (json!({ "query": "100%" }), &commands[..1]),
        (json!({ "query": "éTÉ" }), &commands[..1]),
        (json!({ "failed_only": true }), &commands[2..]),
        (json!({ "limit": 2 }), &commands[1..]),
    ];
    for (search, found) in searches {
        assert_eq!(texts(&t.call("get_command_history", search.clone())), found, "{search}");
    }
    assert_has(&t.refused("get_command_history", json!({ "from_date": "03/04/2026" }))["error"], "03/04/2026");
}

#[test]
fn the_persons_commands_are_recorded_as_theirs() {
    let mut t = Terminal::new();
    t.run("1");
    let mut tab = t.tab();
    tab.press("'by ' + 'hand'\r");
    eventually("it is recorded", || history(&mut t)["commands"][1]["status"] == "completed");
    expect!(history(&mut t)["commands"][1], "command_text": "'by ' + 'hand'", "source": "person", "exit_code": 0);
}

#[test]
fn a_crash_loses_no_command() {
    let mut t = Terminal::new();
    t.run("1");
    t.begin("execute_command", json!({ "command": "Set-Content started 1; Start-Sleep 500" }));
    t.number_in("started");
    t.kill();
    // Windows frees a dead process's locks a moment later.
    eventually("it reads interrupted", || history(&mut t)["commands"][1]["status"] == "interrupted");
    expect!(history(&mut t)["commands"][0], "command_text": "1", "status": "completed");
}

#[test]
fn retention_removes_old_commands_and_their_output_but_no_script() {
    let mut t = Terminal::new();
    t.call("save_script", json!({ "name": "old", "content": "'ancient ' + 'words'" }));
    t.call("run_script", json!({ "name": "old" }));
    t.stop();
    assert!(t.has_stored("ancient words"));
    alter(&t, "UPDATE commands SET executed_at = executed_at - 31 * 86400; UPDATE scripts SET updated_at = 1");
    alter(&t, "UPDATE calls SET at = at - 31 * 86400");
    for (days, left) in [(json!(0), 1), (json!(32), 1), (Value::Null, 0)] {
        t.config["database"]["retention_days"] = days;
        assert_eq!(texts(&history(&mut t)).len(), left);
        t.stop();
    }
    assert!(!t.has_stored("ancient words"));
    expect!(t.call("list_scripts", json!({}))["scripts"][0], "name": "old");
}

#[test]
fn two_servers_share_one_database() {
    let (mut one, mut other) = (Terminal::new(), Terminal::new());
    other.home.clone_from(&one.home);
    let id = one.call("start_conversation", json!({}))["conversation_id"].take();
    let calls: Vec<_> = (0..10)
        .map(|n| [&mut one, &mut other].map(|t| t.begin("execute_command", json!({ "command": n.to_string() }))))
        .collect();
    for [first, second] in calls {
        expect!(one.finish(first), "exit_code": 0, "notice": null);
        expect!(other.finish(second), "exit_code": 0, "notice": null);
    }
    assert_eq!(texts(&history(&mut one)).len(), 20);
    assert_eq!(texts(&other.call("get_conversation_commands", json!({ "conversation_id": id }))).len(), 10);
    other.begin("execute_command", json!({ "command": "Start-Sleep 500" }));
    eventually("the twin's command reads running", || history(&mut one)["commands"][20]["status"] == "running");
}

#[test]
fn an_earlier_products_database_moves_in_whole_and_stays_until_retention_is_chosen() {
    let mut t = Terminal::new();
    let year_ago = Utc::now().timestamp() - 365 * 86_400;
    let rows = format!(
        "INSERT INTO conversations VALUES (7, 'old work', 'completed', {year_ago}, {year_ago});
         INSERT INTO commands VALUES (1, 7, 1, 'git push', 1, 0, 'completed', 1, NULL, 1, 'rejected', 'full', {year_ago});
         INSERT INTO scripts VALUES ('hello', '''hi''', 1, 1, 3, NULL);"
    );
    alter(&t, &format!("{EARLIER_TABLES}{rows}"));
    // As the earlier product wrote it into every config.yaml.
    t.config["database"] = json!({ "path": null, "retention_days": 30 });
    assert_has(&t.prints(&["history"]).into(), "git push");

    let ran = expect!(t.call("run_script", json!({ "name": "hello" })), "output": "hi");
    assert_has(&ran["notice"], "commands.db.before-move");
    t.stop();
    let row = t.call("get_conversation_commands", json!({ "conversation_id": 7 }))["commands"][0].take();
    expect!(row, "command_text": "git push", "exit_code": 1);
    expect!(t.call("get_command_output", json!({ "command_id": row["command_id"] })), "output": "rejected");
    t.stop();
    t.config["database"]["retention_days"] = 90.into();
    assert_eq!(texts(&history(&mut t)).len(), 1);
}

#[test]
fn a_newer_database_is_untouched_and_the_shell_works() {
    let mut t = Terminal::new();
    history(&mut t);
    t.stop();
    alter(&t, "PRAGMA user_version = 1000");
    let before = fs::read(t.home.join("commands.db")).unwrap();
    assert_has(&expect!(t.run("1 + 1"), "output": "2")["notice"], "newer release");
    assert_has(&t.refused("save_script", json!({ "name": "x", "content": "1" }))["error"], "newer release");
    t.stop();
    assert_has(&t.fails(&["history"]), "newer release");
    assert!(fs::read(t.home.join("commands.db")).unwrap() == before);
}

#[test]
fn a_damaged_database_is_kept_aside_and_the_ai_is_told() {
    let mut t = Terminal::new();
    let rubble = "not a database ".repeat(500);
    fs::write(t.home.join("commands.db"), &rubble).unwrap();
    assert_has(&expect!(t.run("1 + 1"), "output": "2")["notice"], "commands.db.damaged");
    assert_eq!(fs::read_to_string(t.home.join("commands.db.damaged")).unwrap(), rubble);
    t.stop();
    assert_eq!(texts(&history(&mut t)), ["1 + 1"]);
}
