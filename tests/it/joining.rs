//! `mcp` joins the `serve` of its home, and carries on when that goes away.

use serde_json::json;

use crate::harness::*;

/// Writes the shell's id to `started`, and waits until there is a file `go`.
const HELD: &str = "Set-Content started $PID; while (-not (Test-Path go)) { Start-Sleep -Milliseconds 20 }";

fn joined() -> (Terminal, Serve) {
    let t = Terminal::new();
    let serve = Serve::start(&t, &["serve"]);
    (t, serve)
}

#[test]
fn the_ai_shares_the_persons_terminal_which_outlives_the_client() {
    let (mut t, serve) = joined();
    let mut tab = Tab::open(&serve.url, "main", &[]).unwrap();
    t.run("$theirs = 'by-' + 'ai'");
    assert_eq!(t.url(), serve.url);
    t.stop();
    tab.press("$mine = 7; $theirs\r");
    tab.sees("by-ai");
    eventually("the person's command has ended", || t.call("get_terminal_status", json!({}))["state"] == "EXITED");
    expect!(t.run("$mine"), "output": "7", "person_commands": [{ "command": "$mine = 7; $theirs", "exit_code": 0 }]);
    assert_has(&t.refused("poll", json!({ "session": "other" }))["error"], "main");
}

#[test]
fn the_instructions_name_the_shell_of_the_joined_server() {
    let (mut t, _serve) = joined();
    t.config["shell"]["program"] = "pwshh".into();
    expect!(t.run("1 + 1"), "output": "2");
    assert_has(&t.hello["instructions"], "PowerShell");
}

#[test]
fn calls_made_together_run_in_turn() {
    let (mut t, _serve) = joined();
    let calls: Vec<_> = (0..30).map(|_| t.begin("execute_command", json!({ "command": "$n += 1; $n" }))).collect();
    for (index, call) in calls.into_iter().enumerate() {
        expect!(t.finish(call), "output": (index + 1).to_string());
    }
}

#[test]
fn a_cancelled_call_that_was_still_queued_never_runs() {
    let (mut t, _serve) = joined();
    let first = t.begin("execute_command", json!({ "command": HELD }));
    let queued = t.begin("execute_command", json!({ "command": "$ran = 'yes'" }));
    t.number_in("started");
    t.call("list_sessions", json!({}));
    t.cancel(queued);
    // A whole process takes far longer than the cancellation's one hop.
    t.call("run_command", json!({ "command": "New-Item go" }));
    expect!(t.finish(first), "exit_code": 0);
    expect!(t.run("\"[$ran]\""), "output": "[]");
}

#[test]
fn a_server_that_dies_during_a_call_is_reported_and_replaced() {
    let (mut t, serve) = joined();
    let call = t.begin("execute_command", json!({ "command": HELD }));
    let shell = t.number_in("started");
    drop(serve);
    let (is_error, result) = t.outcome(call);
    assert!(is_error);
    assert_has(&result["error"], "may have run");
    eventually("its shell has ended", || !is_alive(shell));
    assert_has(&expect!(t.run("1 + 1"), "output": "2")["notice"], "has stopped");
    expect!(t.run("2 + 2"), "output": "4", "notice": null);
}

#[test]
fn a_server_that_is_restarted_between_calls_is_joined_again() {
    let (mut t, serve) = joined();
    t.run("$old = 1");
    drop(serve);
    let serve = Serve::start(&t, &["serve"]);
    assert_has(&expect!(t.run("\"[$old]\""), "output": "[]")["notice"], "has stopped");
    assert_eq!(t.url(), serve.url);
}

#[test]
fn the_first_of_two_servers_is_joined() {
    let (mut t, first) = joined();
    drop(Serve::start(&t, &["serve"]));
    assert_eq!(t.url(), first.url);
}

#[cfg(unix)]
#[test]
fn a_server_that_is_told_to_stop_ends_its_shell_and_its_waiting_call() {
    let (mut t, mut serve) = joined();
    let call = t.begin("execute_command", json!({ "command": HELD }));
    let shell = t.number_in("started");
    assert!(
        std::process::Command::new("sh")
            .arg("-c")
            .arg(format!("kill {}", serve.child.id()))
            .status()
            .unwrap()
            .success()
    );
    assert!(t.outcome(call).0);
    assert!(serve.child.wait().unwrap().success());
    eventually("its shell has ended", || !is_alive(shell));
    expect!(t.call("get_command_history", json!({}))["commands"][0], "command_text": HELD, "status": "interrupted");
}

#[test]
#[cfg(unix)]
fn a_deleted_home_costs_a_joined_client_no_terminal() {
    let (mut t, _serve) = joined();
    t.run("$kept = 7");
    eventually("the home is deleted", || std::fs::remove_dir_all(&t.home).is_ok());
    expect!(t.run("$kept"), "output": "7");
}
