//! Calls as real clients and models make them, and several clients of one server.

use serde_json::{Value, json};

use crate::harness::*;

#[test]
fn arguments_are_read_as_models_write_them() {
    let mut t = Terminal::new();
    let loose = json!({ "timeout": "50", "max_output_bytes": 4000.0, "interactive": "false", "session": null, "wait_for_previous": true });
    let id = expect!(t.run_with("1..3", loose), "output": "1\n2\n3")["command_id"].take();
    let page = json!({ "command_id": id, "offset": "1", "limit": 1.0, "explanation": "to see", "reason": "none" });
    expect!(t.call("get_command_output", page), "output": "2");
    assert_has(&t.refused("execute_command", json!({ "command": "1", "workdir": "x" }))["error"], "workdir");
    assert_has(&t.refused("execute_command", json!({ "command": "1", "timeout": "soon" }))["error"], "`timeout`");
}

#[test]
fn arguments_that_are_nested_deep_are_refused() {
    let deep = (0..200).fold(json!([]), |inner, _| json!([inner]));
    assert_has(&Terminal::new().refused("execute_command", json!({ "command": deep }))["error"], "`command`");
}

#[test]
fn the_tool_list_names_the_shell_and_stays_small() {
    let mut t = Terminal::new();
    let request = t.request("tools/list", json!({}));
    let mut tools = t.reply(request)["result"]["tools"].take();
    assert_has(&tools[0]["description"], "PowerShell");
    expect!(tools[0]["_meta"], "anthropic/alwaysLoad": true);
    tools.as_array_mut().unwrap().iter_mut().for_each(|tool| tool["outputSchema"] = json!(null));
    assert!(tools.to_string().len() <= 16_000, "{} bytes", tools.to_string().len());
}

#[test]
fn closing_the_input_in_mid_call_ends_the_server_and_its_shell() {
    let mut t = Terminal::new();
    t.begin("execute_command", json!({ "command": "Set-Content started $PID; Start-Sleep 600", "timeout": 600 }));
    let shell = t.number_in("started");
    t.stop();
    eventually("its shell has ended", || !is_alive(shell));
}

#[test]
fn results_fit_vs_code_as_json_and_lose_nothing_unsaid() {
    let mut t = Terminal::new();
    t.name = "Visual Studio Code";
    let lines: Vec<String> = (0..900).map(|n| format!(r#""{n}": "C:\a\b\{n}","#)).collect();
    t.file("q.txt", lines.join("\n") + "\n");
    let mut fitting = |tool: &str, arguments: Value| {
        let result = t.call(tool, arguments);
        assert!(result.to_string().len() <= 8192, "{tool} gave {} bytes", result.to_string().len());
        result
    };
    let id = fitting("execute_command", json!({ "command": "cat q.txt" }))["command_id"].take();
    for (tool, arguments, field, first) in [
        ("execute_command", json!({ "command": "cat q.txt" }), "output", 0),
        ("run_command", json!({ "command": "cat q.txt" }), "stdout", 0),
        ("read_file", json!({ "path": "q.txt", "offset": 5 }), "content", 5),
        ("get_command_output", json!({ "command_id": id, "offset": 5 }), "output", 5),
    ] {
        let page = fitting(tool, arguments);
        let next = page["next_offset"].as_u64().unwrap() as usize;
        assert!(next > 150, "{tool} used little of its room: {next} lines");
        assert_eq!(page[field].as_str().unwrap().lines().collect::<Vec<_>>(), lines[first..next], "{tool}");
    }
    let failing = "cat q.txt; 'error: the disk is on fire'; cat q.txt; throw 'failed'";
    assert_has(&fitting("execute_command", json!({ "command": failing }))["output"], "on fire");
    assert_has(&fitting("read_terminal", json!({ "lines": 2000 }))["output"], "left out");
    fitting("get_command_output", json!({ "command_id": id, "grep": "C:", "context": 2 }));
    expect!(t.run_with("cat q.txt", json!({ "max_output_bytes": 100_000 })), "output": lines.join("\n"));
}

/// Prints a line, and another once there is a file `go`.
const HELD: &str =
    "'error: first'; Set-Content started 1; while (-not (Test-Path go)) { Start-Sleep -Milliseconds 20 }; 'last'";

/// Two clients of one `serve`, in one directory.
fn two_clients() -> (Terminal, Terminal, Serve) {
    let mut t = Terminal::new();
    let (mut other, serve) = (t.twin("tests"), Serve::start(&t, &["serve"]));
    other.dir.clone_from(&t.dir);
    t.run("1");
    other.run("1");
    (t, other, serve)
}

#[test]
fn each_client_has_its_own_place_in_a_commands_output() {
    let (mut t, mut other, _serve) = two_clients();
    let call = t.begin("execute_command", json!({ "command": HELD }));
    t.number_in("started");
    expect!(other.call("wait_for", json!({ "pattern": "first" })), "output": "error: first");
    expect!(t.call("wait_for", json!({ "pattern": "first" })), "output": "error: first");
    let seen = expect!(other.call("poll", json!({ "max_s": 0 })), "output": "error: first");
    assert_has(&seen["notice"], "another client");
    expect!(other.call("poll", json!({ "max_s": 0 })), "output": "");
    let rest = other.begin("poll", json!({}));
    other.call("list_sessions", json!({}));
    t.file("go", "");
    expect!(t.finish(call), "output": "error: first\nlast", "notice": null);
    expect!(other.finish(rest), "output": "last");
}

#[test]
fn each_client_has_its_own_last_command_and_hears_of_its_end() {
    let (mut t, mut other, _serve) = two_clients();
    let id = t.run_with(&format!("{HELD}; {}", exiting(3)), json!({ "expect": "first" }))["command_id"].take();
    let followed = other.begin("poll", json!({}));
    t.file("go", "");
    other.finish(followed);
    expect!(other.run(&exiting(5)), "exit_code": 5, "finished": null);
    other.run_with("Start-Sleep 600", json!({ "timeout": 0 }));
    let ended = json!({ "command_id": id, "session": "main", "exit_code": 3 });
    expect!(t.run_with("1", json!({ "session": "second" })), "finished": [ended]);
    // Meant for its own command, which has ended, so the other's goes on.
    expect!(t.call("send_interrupt", json!({})), "command_id": id, "exit_code": 3, "output": "last");
    expect!(other.call("poll", json!({ "max_s": 0 })), "status": "running");
    other.call("send_interrupt", json!({}));
    expect!(t.call("poll", json!({})), "command_id": id, "exit_code": 3, "output": "");
}

#[test]
fn the_persons_commands_and_notices_reach_each_client() {
    let (mut t, mut other, serve) = two_clients();
    let mut tab = Tab::open(&serve.url, "main", &[]).unwrap();
    tab.press("'by-' + 'hand'\r");
    tab.sees("by-hand");
    eventually("the person's command has ended", || t.call("get_terminal_status", json!({}))["state"] == "EXITED");
    for client in [&mut t, &mut other] {
        expect!(client.run("1"), "person_commands": [{ "command": "'by-' + 'hand'", "exit_code": 0 }]);
        expect!(client.run("1"), "person_commands": null);
    }
    t.run("exit 3");
    for client in [&mut t, &mut other] {
        assert_has(&client.run("1")["notice"], "The shell had exited");
    }
}

#[test]
fn each_client_has_its_own_conversation() {
    let (mut t, mut other, _serve) = two_clients();
    let mine = t.call("start_conversation", json!({}));
    assert_has(&other.refused("end_conversation", json!({}))["error"], "no conversation is active");
    other.run("'none'");
    let theirs = other.call("start_conversation", json!({}));
    t.run("'mine'");
    other.call("run_command", json!({ "command": "'theirs'" }));
    expect!(t.call("end_conversation", json!({})), "ended": mine["conversation_id"]);
    for (conversation, text) in [(mine, "'mine'"), (theirs, "'theirs'")] {
        let rows = t.call("get_conversation_commands", conversation)["commands"].take();
        assert_eq!(Vec::from_iter(rows.as_array().unwrap().iter().map(|row| &row["command_text"])), [text]);
    }
}

#[test]
fn a_client_is_told_once_that_a_shared_session_stands_in_another_project() {
    let (t, _, _serve) = two_clients();
    let mut stranger = t.twin("stranger");
    assert_has(&expect!(stranger.run("1"), "cwd": t.dir)["notice"], stranger.dir.to_str().unwrap());
    expect!(stranger.run("1"), "notice": null);
}
