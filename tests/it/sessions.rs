//! Named sessions, background commands, one-shot runs, retries and files.

use std::fs;

use serde_json::{Value, json};

use crate::harness::*;

/// Starts a second PowerShell that writes its id to `pid`, prints `serving` and its mode, and stays.
const SERVER: &str = "& (Get-Process -Id $PID).Path -NoProfile -Command 'Set-Content pid $PID; ''serving '' + $env:MODE; Start-Sleep 200'";

fn row(t: &mut Terminal, name: &Value, stats: bool) -> Value {
    let list = t.call("list_sessions", json!({ "stats": stats }));
    list["sessions"].as_array().unwrap().iter().find(|row| row["session"] == *name).unwrap().clone()
}

#[test]
fn sessions_are_apart_and_run_at_once() {
    let mut t = Terminal::new();
    let slow = t.begin(
        "execute_command",
        json!({ "command": "$x = 'a'; while (-not (Test-Path go)) { Start-Sleep -m 20 }; $x", "session": "a" }),
    );
    expect!(t.run_with("$x = 'b'; $null = New-Item go; $x", json!({ "session": "b" })), "output": "b", "session": "b");
    expect!(t.finish(slow), "output": "a");
    let pid = expect!(row(&mut t, &json!("b"), false), "busy": false, "last_exit_code": 0, "cwd": t.dir)["pid"]
        .as_u64()
        .unwrap() as u32;

    assert_has(&t.refused("open_session", json!({ "session": "a" }))["error"], "already open");
    expect!(t.call("close_session", json!({ "session": "a" })), "closed": ["a"]);
    assert_has(&t.refused("poll", json!({ "session": "a" }))["error"], "live ones are: b");
    expect!(t.call("close_session", json!({ "all": true })), "closed": ["b"]);
    eventually("the shell has ended", || !is_alive(pid));
    expect!(t.call("list_sessions", json!({})), "sessions": []);
}

#[test]
fn closing_a_session_answers_its_calls_and_records_its_command_as_interrupted() {
    let mut t = Terminal::new();
    let running = t.begin("execute_command", json!({ "command": "Set-Content started 1; Start-Sleep 100" }));
    let queued = t.begin("execute_command", json!({ "command": "1" }));
    t.number_in("started");
    t.call("close_session", json!({ "session": "main" }));
    assert!(t.outcome(running).0 && t.outcome(queued).0);
    expect!(t.call("get_command_history", json!({}))["commands"][0], "status": "interrupted");
    expect!(t.run("'new'"), "output": "new", "notice": null);
}

#[test]
fn a_background_command_leaves_the_shell_free_and_ends_with_its_session() {
    let mut t = Terminal::new();
    t.file("app/keep", "");
    t.run("cd app; $env:MODE = 'dev'");
    let name = expect!(t.run_with(SERVER, json!({ "background": true })), "status": "running")["session"].take();
    expect!(t.run("'free'"), "output": "free");
    expect!(t.call("wait_for", json!({ "session": name, "pattern": "serving .+", "timeout": 60 })), "output": "serving dev");

    let pid = t.number_in("app/pid");
    let processes = row(&mut t, &name, true)["processes"].take();
    assert!(
        processes
            .as_array()
            .unwrap()
            .iter()
            .any(|process| process["pid"] == pid && process["memory_bytes"].as_u64() > Some(0))
    );
    t.call("close_session", json!({ "session": name }));
    eventually("the server has ended", || !is_alive(pid));
}

#[test]
fn a_background_command_sees_the_variables_that_were_set_just_before() {
    let mut t = Terminal::new();
    // So many that the hooks are still reading them when the next call comes.
    t.run("1..1500 | % { Set-Item env:V$_ $_ }");
    expect!(t.run_with("$env:V1500", json!({ "background": true, "expect": "never" })), "output": "1500");
}

#[test]
#[cfg(target_os = "linux")]
fn closing_ends_detached_children() {
    let mut t = Terminal::with_shell("bash");
    t.run("(setsid nohup sh -c 'echo $$ > pid; exec sleep 200' >/dev/null 2>&1 &)");
    let pid = t.number_in("pid");
    t.call("close_session", json!({ "all": true }));
    eventually("the detached child has ended", || !is_alive(pid));
}

#[test]
fn nothing_outlives_the_server() {
    for end in [Terminal::stop, Terminal::kill] {
        let mut t = Terminal::new();
        t.run_with(SERVER, json!({ "timeout": 0 }));
        let pid = t.number_in("pid");
        end(&mut t);
        eventually("the grandchild has ended", || !is_alive(pid));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_server_that_is_asked_to_stop_exits_after_its_processes() {
    let mut t = Terminal::new();
    // A rule starts PowerShell's parser too.
    t.config["approvals"]["deny"] = json!(["shutdown"]);
    t.file("stubborn.sh", "trap '' TERM HUP; echo $$ > $1; exec sleep 200");
    t.run_with("sh stubborn.sh in_session", json!({ "timeout": 0 }));
    t.begin("run_command", json!({ "command": "sh stubborn.sh one_shot" }));
    let mut pids = vec![t.number_in("in_session"), t.number_in("one_shot")];
    pids.extend(children(&t));
    t.stop();
    assert!(!pids.into_iter().any(is_alive));

    let history = t.call("get_command_history", json!({ "query": "in_session" }));
    assert!(expect!(history["commands"][0], "status": "interrupted")["duration_ms"].as_u64() > Some(0));
    // This server's parser is still starting.
    eventually("the parser runs", || !children(&t).is_empty());
    let pids = children(&t);
    t.stop();
    assert!(!pids.into_iter().any(is_alive));
}

#[cfg(target_os = "linux")]
fn children(t: &Terminal) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{}/task", t.pid())).unwrap().flatten();
    let lists: String = threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok()).collect();
    lists.split_whitespace().map(|pid| pid.parse().unwrap()).collect()
}

#[test]
fn one_session_too_many_is_refused_by_name() {
    let mut t = Terminal::new();
    t.config["shell"]["max_sessions"] = 1.into();
    t.run("1");
    let error = &t.refused("execute_command", json!({ "command": "1", "session": "extra" }))["error"];
    assert_has(error, "`extra`");
    assert_has(error, "max_sessions");
}

#[test]
fn a_busy_session_falls_back_aloud() {
    let mut t = Terminal::new();
    t.file("sub/keep", "");
    t.run("cd sub; $env:MODE = 'dev'");
    t.run_with("Start-Sleep 200", json!({ "timeout": 0 }));
    let result = t.run_with("(Get-Item .).Name; $env:MODE", json!({ "if_busy": "one_shot" }));
    assert_has(&expect!(result, "output": "sub\ndev", "exit_code": 0)["notice"], "fresh process");
}

#[test]
fn a_one_shot_run_is_verbatim_and_stateless() {
    let mut t = Terminal::new();
    let command = format!(
        "[Console]::Out.Write(\"é`n`n \" + [Console]::In.ReadToEnd()); [Console]::Error.Write('bad'); {}",
        exiting(3)
    );
    expect!(t.call("run_command", json!({ "command": command })), "stdout": "é\n\n ", "stderr": "bad", "exit_code": 3, "timed_out": false);

    let failed = expect!(t.call("run_command", json!({ "command": "[pscustomobject]@{ Name = 'alpha' }; Get-Item ./missing" })), "exit_code": 1);
    assert_has(&failed["stdout"], "alpha");
    assert_has(&failed["stderr"], "Cannot find path");
    assert_lacks(&failed["stderr"], "\u{1b}");
    assert_lacks(&failed["stderr"], "CLIXML");

    let long = t.call("run_command", json!({ "command": "1..1000" }));
    let lines: Vec<_> = long["stdout"].as_str().unwrap().lines().collect();
    assert_eq!((lines.len(), lines[249], lines[251]), (501, "250", "751"));
    expect!(t.call("get_command_output", json!({ "command_id": long["command_id"], "offset": 499, "limit": 1 })), "output": "500");
    assert_has(
        &t.refused("run_command", json!({ "command": "1", "working_directory": "nowhere" }))["error"],
        "nowhere",
    );
    expect!(t.call("list_sessions", json!({})), "sessions": []);
}

#[test]
#[cfg(unix)]
fn a_one_shot_timeout_ends_the_tree() {
    let mut t = Terminal::new();
    let call = json!({ "command": "echo begun; sleep 200 & echo $! > pid; wait", "shell": "sh", "timeout": 2 });
    expect!(t.call("run_command", call), "timed_out": true, "stdout": "begun\n", "exit_code": null);
    let pid = t.number_in("pid");
    eventually("the child has ended", || !is_alive(pid));
}

#[test]
fn a_failed_command_is_tried_again() {
    let mut t = Terminal::new();
    let retries = json!({ "retries": 2, "retry_delay_ms": 0 });
    expect!(t.run_with("$n += 1; if ($n -lt 2) { throw 'flaky' }; $n", retries.clone()), "output": "2", "attempts": 2);
    expect!(t.run_with(&exiting(4), retries), "exit_code": 4, "attempts": 3);

    let retried =
        t.begin("execute_command", json!({ "command": "$order += 'a'; throw", "retries": 2, "retry_delay_ms": 100 }));
    expect!(t.run("$order"), "output": "aaa");
    t.finish(retried);
    let hurried = t.run_with("throw", json!({ "retries": 2, "retry_delay_ms": 60_000, "timeout": 30 }));
    assert_has(&expect!(hurried, "attempts": 1)["notice"], "timeout");
}

#[test]
fn a_file_is_written_exactly_from_the_sessions_directory() {
    let mut t = Terminal::new();
    t.call("write_file", json!({ "path": "sub/first", "content": "" }));
    t.run("cd sub");
    let path = t.dir.join("sub").join("notes").join("a b.md");
    expect!(t.call("write_file", json!({ "path": "notes/a b.md", "content": "it's\r\n€" })), "bytes": 9, "path": path);
    t.call("write_file", json!({ "path": path, "content": "\n", "append": true }));
    assert_eq!(fs::read_to_string(path).unwrap(), "it's\r\n€\n");
    assert_has(&t.refused("write_file", json!({ "path": "notes", "content": "x" }))["error"], "notes");
}

#[test]
fn writes_made_together_land_in_order() {
    let mut t = Terminal::new();
    let calls: Vec<_> = (0..8)
        .map(|n| t.begin("write_file", json!({ "path": "log", "content": n.to_string(), "append": true })))
        .collect();
    expect!(t.run("Get-Content log"), "output": "01234567");
    calls.into_iter().for_each(|call| drop(t.finish(call)));
}

#[test]
fn a_one_shot_run_has_the_terminals_exit_code_wherever_it_ends() {
    let mut t = Terminal::new();
    let three = exiting(3);
    let cases = [
        (format!("{three}; return; 'no'"), 3),
        (format!("begin {{ 1 }} end {{ {three} }}"), 3),
        ("Write-Error bad".into(), 1),
    ];
    for (command, code) in cases {
        let result = expect!(t.call("run_command", json!({ "command": command })), "exit_code": code);
        if cfg!(unix) {
            assert_lacks(&result["stderr"], "PwshTerminal");
        }
    }
}

#[test]
#[cfg(unix)]
fn a_finished_background_session_makes_room_for_a_new_one() {
    let mut t = Terminal::with_shell("sh");
    t.config["shell"]["max_sessions"] = 1.into();
    t.run_with("true", json!({ "background": true }));
    t.call("poll", json!({ "session": "bg-1" }));
    assert_has(&t.run_with("sleep 100", json!({ "background": true }))["notice"], "`bg-1`");
    assert_has(
        &t.refused("execute_command", json!({ "command": "true", "background": true }))["error"],
        "max_sessions",
    );
}
