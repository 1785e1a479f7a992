//! History, conversations and scripts on a sound database.

use chrono::{Local, TimeZone};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;

#[test]
fn a_command_is_read_back_after_a_restart() {
    let home = Home::new();
    let id = home.start(None).run("exit 2", 2);
    let mut server = home.start(None);
    let stored = server.store.command(&id).unwrap().unwrap();
    let time = stored.row.executed_at.clone().unwrap();
    assert!(chrono::DateTime::parse_from_rfc3339(&time).is_ok());
    let expected = json!({"command_id": id, "command_text": "exit 2", "source": "person", "session": "main", "cwd": "/here",
        "status": "completed", "exit_code": 2, "success": false, "executed_at": time, "duration_ms": 5});
    assert_eq!((json!(stored.row), stored.line_count), (expected, Some(2)));
    assert!(server.store.command("1").unwrap().is_none());
    assert_eq!(server.store.take_notice(), None);
}

#[test]
fn a_command_that_is_cut_off_has_neither_succeeded_nor_failed() {
    let home = Home::new();
    let mut server = home.start(None);
    server.run("fine", 0);
    let id = server.begin("sleep 60");
    server.store.end_command(CommandEnd { id, exit_code: None, duration_ms: 5, line_count: 0 });
    let ends: Vec<_> = server.rows().into_iter().map(|row| (row.status, row.exit_code, row.success)).collect();
    assert_eq!(ends, [("completed".into(), Some(0), Some(true)), ("interrupted".into(), None, None)]);
}

#[test]
fn a_command_reads_interrupted_only_once_its_server_is_gone() {
    let home = Home::new();
    let (mut one, mut other) = (home.start(None), home.start(None));
    one.begin("sleep 60");
    assert_eq!(other.rows()[0].status, "running");
    drop(one);
    assert_eq!(other.rows()[0].status, "interrupted");
}

#[test]
fn a_new_server_sweeps_only_the_folders_of_dead_ones() {
    let home = Home::new();
    let live = RunDir::claim(home.0.path()).unwrap();
    let dead = home.0.path().join("run/dead");
    fs::create_dir_all(&dead).unwrap();
    fs::write(dead.join("lock"), "").unwrap();
    let passing = RunDir::claim(home.0.path()).unwrap().path().to_owned();
    assert_eq!([live.path(), &dead, &passing].map(Path::exists), [true, false, false]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn search_is_literal_in_any_letter_case(
        commands in prop::collection::vec(r"[aAéÉжЖ%_\\'*]{0,6}", 20),
        words in prop::collection::vec(r"[aAéÉжЖ%_\\'*]{1,2}", 20),
    ) {
        let home = Home::new();
        let mut server = home.start(None);
        commands.iter().for_each(|command| drop(server.run(command, 0)));
        for word in words {
            let found = server.store.history(&HistoryQuery::parse(None, None, Some(&word), false, 99).unwrap()).unwrap();
            let expected = commands.iter().filter(|command| command.to_lowercase().contains(&word.to_lowercase()));
            prop_assert_eq!(texts(found), expected.cloned().collect::<Vec<_>>());
        }
    }
}

#[test]
fn the_latest_failures_come_in_order_and_long_commands_are_cut() {
    let home = Home::new();
    let mut server = home.start(None);
    let ids = [("a", 1), ("b", -1), ("c", 0), (&"é".repeat(2_500), 3)].map(|(text, code)| server.run(text, code));
    let found = server.store.history(&HistoryQuery::parse(None, None, None, true, 2).unwrap()).unwrap();
    assert_eq!(texts(found), ["b".into(), "é".repeat(2_000) + "[... 500 more characters]"]);
    assert_eq!(server.store.command(&ids[3]).unwrap().unwrap().row.command_text, "é".repeat(2_500));
}

#[test]
fn a_date_covers_all_of_what_it_names() {
    let span = |text| time::span("from_date", text).unwrap();
    let local = |day, hour| Local.with_ymd_and_hms(2026, 2, day, hour, 0, 0).unwrap().timestamp() as f64;
    assert_eq!(span(" 2026-02-04 "), local(4, 0)..local(5, 0));
    assert_eq!(span("2026-02-04 15:00"), local(4, 15)..local(4, 15) + 60.0);
    assert_eq!(span("2026-02-04T15:00:00"), local(4, 15)..local(4, 15) + 1.0);
    for text in ["1970-01-02t00:00:00z", "1970-01-02T05:30:00+05:30", "1970-01-01 23:00:00-0100"] {
        assert_eq!(span(text), 86_400.0..86_401.0);
    }

    let home = Home::new();
    let mut server = home.start(Some(0));
    for (text, at) in [("before", -0.5), ("first", 0.0), ("last", 86_399.5), ("after", 86_400.0)] {
        let at = local(4, 0) + at;
        home.execute(&format!("INSERT INTO commands (command_text, executed_at) VALUES ('{text}', {at})"));
    }
    let day = HistoryQuery::parse(Some("2026-02-04"), Some("2026-02-04"), None, false, 9).unwrap();
    assert_eq!(texts(server.store.history(&day).unwrap()), ["first", "last"]);
}

#[test]
fn doubtful_queries_are_refused_by_name() {
    for date in [
        "03/04/2026",
        "03-04-26",
        "3-4-2026",
        "2026-02-30",
        "2026-03",
        "yesterday",
        "20260304",
        "2026-03-04 3pm",
        "界界",
    ] {
        let error = refusal(HistoryQuery::parse(None, Some(date), None, false, 1));
        assert!(error.contains(date) && error.contains("to_date"), "{error}");
    }
    assert!(refusal(HistoryQuery::parse(Some("2026-03-05"), Some("2026-03-04"), None, false, 1)).contains("is after"));
    assert!(refusal(HistoryQuery::parse(None, None, None, false, -1)).contains("limit"));
}

#[test]
fn a_conversation_groups_only_its_own_servers_commands() {
    let home = Home::new();
    let (mut server, mut other) = (home.start(None), home.start(None));
    server.run("before", 0);
    let id = server.store.start_conversation("", Some("déploy")).unwrap();
    server.run("one", 0);
    other.run("elsewhere", 0);
    server.run("two", 0);
    assert!(refusal(other.store.end_conversation("", None, "completed")).contains("no conversation is active"));
    assert_eq!(server.store.end_conversation("", None, "paused").unwrap(), id);
    server.run("after", 0);
    assert_eq!(texts(other.store.conversation_commands(id, 0, 9).unwrap().0), ["one", "two"]);
    assert_eq!(texts(other.store.conversation_commands(id, 1, 9).unwrap().0), ["two"]);
    assert_eq!(other.store.conversations(9).unwrap()[0].status.as_deref(), Some("paused"));
    assert!(refusal(other.store.conversation_commands(99, 0, 9)).contains("99"));
    assert!(refusal(other.store.end_conversation("", Some(99), "completed")).contains("99"));
}

#[test]
fn a_conversation_can_be_ended_after_a_restart() {
    let home = Home::new();
    let id = home.start(None).store.start_conversation("", None).unwrap();
    assert_eq!(home.start(None).store.end_conversation("", None, "completed").unwrap(), id);
}

#[test]
fn a_script_is_kept_as_given_and_its_uses_are_counted() {
    let home = Home::new();
    let (name, content) = ("../it's; a name", "\u{feff}param($A)\r\n\r\n\0é");
    let store = &mut home.start(None).store;
    store.save_script(name, "first").unwrap();
    store.count_script_use(name).unwrap();
    store.save_script(name, content).unwrap();
    assert_eq!(store.script(name).unwrap().content.unwrap(), content);
    store.count_script_use(name).unwrap();
    assert_eq!(store.script(name).unwrap().times_used, 2);
    assert_eq!(store.scripts("", 0).unwrap().0[0].content, None);
    assert!(refusal(store.script("other")).contains(name));
    assert!(refusal(store.save_script(" ", "")).contains("name"));
    assert!(refusal(store.save_script("big", &"x".repeat((8 << 20) + 1))).contains("8 MiB"));
    store.delete_script(name).unwrap();
    assert!(refusal(store.delete_script(name)).contains("none is saved"));
}

#[test]
fn retention_removes_old_history_but_no_script_or_running_command() {
    let home = Home::new();
    let mut live = home.start(None);
    live.store.start_conversation("", None).unwrap();
    let old = live.run("old", 1);
    live.store.end_conversation("", None, "completed").unwrap();
    live.begin("dev server");
    live.store.save_script("kept", "1").unwrap();
    home.execute(
        "UPDATE commands SET executed_at = executed_at - 31 * 86400; UPDATE conversations SET ended_at = 1;
         UPDATE scripts SET updated_at = 1",
    );
    live.run("new", 0);
    assert_eq!(home.start(Some(0)).texts(), ["old", "dev server", "new"]);
    let mut server = home.start(None);
    assert_eq!(server.texts(), ["dev server", "new"]);
    assert_eq!(server.store.take_expired(), [old]);
    assert_eq!((server.store.conversations(9).unwrap().len(), server.store.scripts("", 0).unwrap().0.len()), (0, 1));
}

#[test]
fn a_backlog_of_old_rows_goes_in_steps_that_pass_over_running_commands() {
    let home = Home::new();
    let mut live = home.start(None);
    live.begin("dev server");
    let rows = 3 * retention::STEP_ROWS;
    let numbers = format!("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {rows})");
    home.execute(&format!(
        "UPDATE commands SET executed_at = 0;
         {numbers} INSERT INTO commands (command_id, command_text, executed_at) SELECT i, 'old', i / 7 FROM n;
         {numbers} INSERT INTO calls (at, serial, client, tool, state, summary, arguments)
         SELECT 500 + i, i, 'tests', 'poll', 'ok', 'old', '{{}}' FROM n"
    ));
    live.run("new", 0);

    let mut server = home.start(None);
    let mut removed = vec![server.store.take_expired().len()];
    while server.store.expire_some() {
        removed.push(server.store.take_expired().len());
    }
    removed.push(server.store.take_expired().len());
    assert!(removed.iter().all(|&count| count as i64 <= retention::STEP_ROWS + 7), "{removed:?}");
    assert_eq!(removed.iter().sum::<usize>() as i64, rows);
    assert_eq!(server.timeline(everything()), ["new", "dev server"]);
}
