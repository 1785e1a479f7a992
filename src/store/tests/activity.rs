//! The activity record and the timeline.

use serde_json::json;

use super::*;

fn states(server: &mut Server) -> Vec<String> {
    server.store.calls_before(&everything(), i64::MAX).unwrap().into_iter().rev().map(|call| call.row.state).collect()
}

#[test]
fn a_calls_state_follows_its_command_and_its_server() {
    let home = Home::new();
    let (mut server, mut other) = (home.start(None), home.start(None));
    let ids = ["fails later", "succeeds later", "runs on"].map(|text| server.begin(text));
    ids.iter().for_each(|id| server.call(json!({}), json!({ "command_id": id }), Outcome::Started));
    server.begin_call(json!({}));
    assert_eq!(states(&mut other), ["running"; 4]);
    for (id, code) in ids.into_iter().zip([3, 0]) {
        server.store.end_command(CommandEnd { id, exit_code: Some(code), duration_ms: 5, line_count: 0 });
    }
    drop(server);
    assert_eq!(states(&mut other), ["failed", "ok", "interrupted", "interrupted"]);
    let failed = HistoryQuery { failed_only: true, ..everything() };
    assert_eq!(other.store.calls_before(&failed, i64::MAX).unwrap().len(), 3);
    assert_eq!(texts(other.store.history(&failed).unwrap()), ["fails later", "runs on"]);
}

#[test]
fn the_timeline_merges_calls_with_the_persons_commands() {
    let home = Home::new();
    let mut server = home.start(None);
    let mut all: Vec<String> = (0..40).map(|n| format!("{} {n}", if n % 5 < 2 { "typed" } else { "called" })).collect();
    for text in &all {
        match text.starts_with("typed") {
            true => drop(server.run(text, 0)),
            false => server.call(json!({ "command": text }), json!({}), Outcome::Ok),
        }
        // The clock of Windows may not have moved.
        let now = time::now();
        while time::now() == now {}
    }
    all.reverse();
    assert_eq!(server.timeline(everything()), all);
    assert_eq!(server.timeline(HistoryQuery { source: Some(Author::Person), ..everything() }).len(), 16);
    assert_eq!(server.timeline(HistoryQuery { client: Some("tests".into()), ..everything() }).len(), 24);
    assert!(refusal(server.store.timeline(&everything(), Some("7"))).contains("before"));
}

#[test]
fn the_oldest_calls_go_when_the_record_is_too_large() {
    let home = Home::new();
    let mut server = home.start(None);
    for name in ["first", "second", "third"] {
        server.call(json!({ "command": name }), json!({ "output": "x".repeat(10_000) }), Outcome::Ok);
    }
    retention::trim_calls(&mut home.execute(""), 25_000).unwrap();
    assert_eq!(server.timeline(everything()), ["third", "second"]);
}

#[test]
fn a_search_reads_values_and_not_their_json() {
    let home = Home::new();
    let mut server = home.start(None);
    server.call(
        json!({ "command": r#"cat "C:\new""# }),
        json!({ "status": "done", "output": "Été\nend" }),
        Outcome::Ok,
    );
    for (text, found) in [(r#""c:\NEW"#, 1), ("éTÉ", 1), ("execute_c", 1), ("status", 0), ("nend", 0)] {
        assert_eq!(server.timeline(holding(text)).len(), found, "{text}");
    }
}

#[test]
fn the_results_of_a_command_are_bounded_and_say_how_many_are_left_out() {
    let home = Home::new();
    let mut server = home.start(None);
    for n in 0..12 {
        server.call(json!({}), json!({ "command_id": "a", "n": n, "output": "x".repeat(200_000) }), Outcome::Ok);
    }
    let given = server.store.given_results("a").unwrap();
    assert_eq!((given.omitted, &given.results[0]["n"], given.tools.len()), (Some(2), &json!(2), 10));
}

#[test]
fn calls_are_held_back_by_a_lock_and_expire_with_the_history() {
    let home = Home::new();
    let mut server = home.start(None);
    let lock = home.execute("BEGIN EXCLUSIVE");
    server.call(json!({ "command": "old" }), json!({}), Outcome::Refused);
    drop(lock);
    assert_eq!(states(&mut server), ["refused"]);
    home.execute("UPDATE calls SET at = at - 31 * 86400");
    server.call(json!({ "command": "new" }), json!({}), Outcome::Ok);
    assert_eq!(home.start(Some(0)).timeline(everything()), ["new", "old"]);
    assert_eq!(home.start(None).timeline(everything()), ["new"]);
}

#[test]
fn the_revision_changes_with_a_write_by_either_server() {
    let home = Home::new();
    let (mut server, mut other) = (home.start(None), home.start(None));
    let mut revisions = vec![server.store.revision().unwrap()];
    assert_eq!(server.store.revision().unwrap(), revisions[0]);
    server.run("own", 0);
    revisions.push(server.store.revision().unwrap());
    other.store.save_script("theirs", "1").unwrap();
    revisions.push(server.store.revision().unwrap());
    assert!(revisions.is_sorted_by(|earlier, later| earlier < later), "{revisions:?}");
}

#[test]
fn a_command_has_its_host_its_own_conversation_and_its_later_statements() {
    let home = Home::new();
    let store = &mut home.start(None).store;
    let (own, latest) = (store.start_conversation("a", None).unwrap(), store.start_conversation("c", None).unwrap());
    for id in ["a", "b"] {
        store.begin_command(NewCommand {
            id: id.into(),
            text: "cd /srv".into(),
            source: Author::Ai,
            session: "main".into(),
            cwd: "/".into(),
            host: Some("web-1".into()),
            conversation: InConversation::Own(id.into()),
        });
    }
    store.extend_command("a".into(), "ls".into());
    let rows = store.conversation_commands(own, 0, 9).unwrap().0;
    assert_eq!((rows[0].host.as_deref(), texts(rows.clone())), (Some("web-1"), vec!["cd /srv\nls".into()]));
    assert_eq!(store.conversation_commands(latest, 0, 9).unwrap().0, []);
}
