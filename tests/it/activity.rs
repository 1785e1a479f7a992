//! The activity record: what is kept of each call, how the page reads it, and erasing.

use std::fs;

use serde_json::{Value, json};

use crate::harness::*;

fn activity(t: &mut Terminal, args: &[&str]) -> Vec<Value> {
    // The end of a call is written just after its answer. This waits for it.
    page(t, "get_timeline", json!({ "limit": 1 }));
    serde_json::from_str(&t.prints(&[&["activity", "--json"], args].concat())).unwrap()
}

/// A call as the page makes it.
fn page(t: &Terminal, tool: &str, arguments: Value) -> Value {
    let url = fs::read_to_string(t.dir.join("url")).unwrap();
    let (origin, token) = url.split_once("/#token=").unwrap();
    let mut answer: Value = actix::System::new().block_on(async {
        let request = awc::Client::new().post(origin.replace("localhost", "127.0.0.1") + "/call").timeout(PATIENCE);
        let sent = request.bearer_auth(token).send_json(&json!({ "tool": tool, "arguments": arguments }));
        sent.await.unwrap().json().limit(8 << 20).await.unwrap()
    });
    assert_eq!(answer["is_error"], false, "{answer}");
    answer["result"].take()
}

/// Its first call is `get_terminal_status`.
fn started(mut t: Terminal) -> Terminal {
    let url = t.url();
    t.file("url", url);
    t
}

fn bash() -> Terminal {
    started(Terminal::with_shell("bash"))
}

fn column<'a>(rows: impl IntoIterator<Item = &'a Value>, name: &str) -> Vec<&'a str> {
    rows.into_iter().map(|row| row[name].as_str().unwrap_or("-")).collect()
}

#[test]
fn every_call_is_kept_with_its_client_and_result_and_outlasts_the_server() {
    let mut t = bash();
    t.file("notes", "one\ntwo\n");
    t.call("write_file", json!({ "path": "notes", "content": "one\n2\n" }));
    t.call("save_script", json!({ "name": "s", "content": "echo from-$((6*7))" }));
    let ran = t.call("run_script", json!({ "name": "s", "session": "other" }));
    let refusal = t.refused("execute_command", json!({ "command": "1", "timout": 1 }));
    let link = t.call("share_terminal", json!({ "session": "other", "access": "view" }))["url"].take();
    t.stop();

    let rows: Vec<Value> = serde_json::from_str(&t.prints(&["activity", "--json"])).unwrap();
    let tools = ["get_terminal_status", "write_file", "save_script", "run_script", "execute_command", "share_terminal"];
    assert_eq!((column(&rows, "tool"), column(&rows, "client")), (tools.to_vec(), vec!["tests"; 6]));
    expect!(rows[1], "session": "main", "arguments": { "path": "notes", "content": "one\n2\n" }, "diff": "@@ -1,2 +1,2 @@\n one\n-two\n+2\n");
    expect!(rows[3], "session": "other", "result": ran, "script": "echo from-$((6*7))", "state": "ok");
    expect!(rows[4], "result": refusal, "state": "refused");
    let guest_token = link.as_str().unwrap().split(['=', '&']).nth(1).unwrap();
    assert!(!t.has_stored(guest_token));
    assert_eq!(t.prints(&["activity", "FROM-42"]).lines().count(), 1);
    assert_has(&t.prints(&["activity", "--failed"]).into(), "refused");
}

#[test]
fn a_call_is_on_record_before_it_takes_effect_and_after_a_crash() {
    let mut t = bash();
    let own_record = t.run(&format!("'{}' activity", env!("CARGO_BIN_EXE_pwsh-terminal")));
    assert_has(&own_record["output"], "execute_command   running");
    let cancelled = t.begin("execute_command", json!({ "command": "echo 1 > first; sleep 500" }));
    t.number_in("first");
    t.cancel(cancelled);
    eventually("it reads interrupted", || activity(&mut t, &["first"])[0]["state"] == "interrupted");
    t.begin("execute_command", json!({ "command": "echo 1 > second; sleep 500", "session": "other" }));
    t.number_in("second");
    t.kill();
    eventually("it reads interrupted", || t.prints(&["activity", "second"]).contains("interrupted"));
}

#[test]
fn input_is_kept_only_if_the_program_showed_it() {
    let mut t = bash();
    t.run("read -p 'Name: ' a; read -p 'Town: ' b; read -sp 'Password: ' c; read -sp 'PIN: ' d; echo; echo ${#c}");
    t.call("send_input", json!({ "text": "shown-name" }));
    t.call("send_keys", json!({ "keys": ["U", "l", "m", "enter"] }));
    t.refused("send_input", json!({ "input": "misnamed-7Hq2" }));
    t.refused("send_keys", json!({ "keys": ["no-key-7Hq2"] }));
    t.call("send_input", json!({ "text": "hidden-7Hq2" }));
    t.call("send_keys", json!({ "keys": ["4", "enter"] }));
    let rows = activity(&mut t, &["send_"]);
    expect!(rows[0]["arguments"], "text": "shown-name");
    expect!(rows[1]["arguments"], "keys": ["U", "l", "m", "enter"]);
    expect!(rows[4]["arguments"], "text": "[11 characters, not shown by the program]");
    expect!(rows[5]["arguments"], "keys": ["[1 character, not shown by the program]", "enter"]);
    assert!(!t.has_stored("7Hq2"));
}

#[test]
fn without_keep_results_no_result_or_written_text_is_kept() {
    let mut t = Terminal::with_shell("bash");
    t.config["database"]["keep_results"] = false.into();
    let mut t = started(t);
    t.call("write_file", json!({ "path": "a", "content": "written-7Hq2" }));
    let id = t.run("cat a")["command_id"].take();
    let rows = activity(&mut t, &[]);
    expect!(rows[1], "arguments": { "path": "a", "content": "[12 characters, not kept]" }, "result": null, "diff": null);
    expect!(rows[2], "arguments": { "command": "cat a" }, "result": null, "state": "ok");
    expect!(page(&t, "get_ai_view", json!({ "command_id": id })), "results": [], "kept": false);
    t.stop();
    assert!(!t.has_stored("7Hq2"));
}

#[test]
fn the_page_sees_every_result_of_a_command_after_a_restart() {
    let mut t = bash();
    let first = t.run_with("echo ready; sleep 500", json!({ "expect": "ready" }));
    let id = &first["command_id"];
    let results = [
        first.clone(),
        t.call("wait_for", json!({ "pattern": "ready" })),
        t.call("send_interrupt", json!({})),
        t.call("get_command_output", json!({ "command_id": id })),
    ];
    let one_shot = t.call("run_command", json!({ "command": "echo alone" }));
    t.stop();
    let t = started(t);
    let tools = ["execute_command", "wait_for", "send_interrupt", "get_command_output"];
    expect!(page(&t, "get_ai_view", json!({ "command_id": id })), "results": results, "tools": tools);
    expect!(page(&t, "get_ai_view", json!({ "command_id": one_shot["command_id"] })), "results": [one_shot]);
}

#[test]
fn the_timeline_has_both_sides_and_tells_of_changes() {
    let mut t = bash();
    let long = format!("true {}", "x".repeat(3_000));
    let id = t.run(&long)["command_id"].take();
    t.call("run_command", json!({ "command": "sleep 500", "timeout": 0.1 }));
    let mut tab = t.tab();
    let revision = page(&t, "get_timeline", json!({}))["revision"].take();
    tab.press("false\r");
    assert_ne!(page(&t, "wait_for_change", json!({ "revision": revision }))["revision"], revision);
    eventually("it ends", || page(&t, "get_timeline", json!({ "who": "person" }))["rows"][0]["state"] == "failed");

    let failed = page(&t, "get_timeline", json!({ "failed_only": true }))["rows"].take();
    assert_eq!(column(failed.as_array().unwrap(), "state"), ["failed", "timed_out"]);
    let history = page(&t, "get_history_page", json!({ "failed_only": true, "limit": 1 }));
    let rest = page(&t, "get_history_page", json!({ "failed_only": true, "before": history["next"] }));
    assert_eq!(column([&history["commands"][0], &rest["commands"][0]], "command_text"), ["false", "sleep 500"]);
    let row =
        page(&t, "get_timeline", json!({ "query": "xxx", "session": "main", "client": "tests" }))["rows"][0].take();
    expect!(page(&t, "get_timeline_row", json!({ "id": row["id"] })), "command_text": long, "exit_code": 0);
    expect!(page(&t, "get_command", json!({ "command_id": id })), "command_text": long);
}

#[test]
fn the_page_gets_an_output_whole_however_long_its_lines() {
    let mut t = bash();
    let text = format!("first\n{}\nlast\n", "é".repeat(700_000));
    t.file("long", &text);
    let id = t.run("cat long")["command_id"].take();
    let first = page(&t, "get_output_text", json!({ "command_id": id }));
    let rest = expect!(page(&t, "get_output_text", json!({ "command_id": id, "from": first["next"] })), "next": null, "incomplete": null);
    assert!(column([&first, &rest], "text").concat() == text);
}

#[test]
fn a_text_is_forgotten_while_the_server_runs() {
    let mut t = bash();
    t.run("echo slip-7Hq2; false");
    let printed = t.run("echo slip-7Hq$((1+1))")["command_id"].take();
    t.call("save_script", json!({ "name": "login", "content": "echo slip-7Hq2" }));
    t.call("run_script", json!({ "name": "login" }));
    t.call("write_file", json!({ "path": "a", "content": "slip-7Hq2" }));
    t.run("echo stays");
    fs::write(t.home.join("commands.db.damaged"), "rubble slip-7Hq2 rubble").unwrap();
    activity(&mut t, &[]);

    assert_has(&t.prints(&["history", "--forget", "slip-7Hq2"]).into(), "\"login\"");
    assert!(!t.has_stored("slip-7Hq2"));
    assert_has(&t.refused("get_command_output", json!({ "command_id": printed }))["error"], "no longer kept");
    assert_has(&t.prints(&["history"]).into(), "echo stays");
    assert_has(&t.fails(&["history", "--forget", " "]), "3 characters");
    expect!(t.run("echo well"), "output": "well", "notice": null);
}

#[test]
fn the_page_erases_a_row_with_its_output() {
    let mut t = bash();
    let id = t.run("echo slip-7Hq2; false")["command_id"].take();
    t.run("echo stays");
    expect!(page(&t, "erase_row", json!({ "command_id": id })), "erased": 2);
    assert!(!t.has_stored("slip-7Hq2") && t.has_stored("echo stays"));
}

#[test]
fn a_refused_script_counts_no_use() {
    let mut t = bash();
    t.call("save_script", json!({ "name": "s", "content": "true" }));
    t.run("read -p 'Name: '");
    expect!(t.refused("run_script", json!({ "name": "s" })), "status": "busy");
    expect!(t.call("list_scripts", json!({}))["scripts"][0], "times_used": 0);
}
