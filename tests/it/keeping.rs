//! `server.keep_minutes`: terminals that outlive their client, each project's apart, and `stop`.

use std::fs;

use serde_json::{Value, json};

use crate::harness::*;

/// A client whose `serve` is stopped on drop, even after a failure.
struct Keeping(Terminal);

impl Keeping {
    fn new(minutes: f64) -> Self {
        let mut t = Terminal::new();
        t.config["server"]["keep_minutes"] = minutes.into();
        Self(t)
    }
}

impl Drop for Keeping {
    fn drop(&mut self) {
        let _ = self.0.command(&["stop"]).output();
    }
}

fn announced(t: &Terminal) -> Value {
    serde_json::from_slice(&fs::read(t.home.join("serve.json")).unwrap()).unwrap()
}

fn serve_pid(t: &Terminal) -> u32 {
    announced(t)["pid"].as_u64().unwrap() as u32
}

#[test]
fn a_client_that_returns_finds_its_shell_and_hears_what_ended_until_serve_is_stopped() {
    let Keeping(t) = &mut Keeping::new(5.0);
    let shell = t.run("$kept = 7; $PID")["output"].as_str().unwrap().parse().unwrap();
    let held = "while (-not (Test-Path go)) { Start-Sleep -Milliseconds 20 }";
    let begun = t.run_with(held, json!({ "background": true }));
    t.kill();
    t.file("go", "");
    eventually("the command has ended", || t.prints(&["history"]).matches("exit 0").count() == 2);
    let ended = json!({ "command_id": begun["command_id"], "session": "bg-1", "exit_code": 0 });
    expect!(t.run("$kept"), "output": "7", "finished": [ended], "session": null, "notice": null);

    let report = t.prints(&["doctor"]).into();
    for part in [&format!("process {}", serve_pid(t)), "client tests-", "session main: ", "session bg-1: "] {
        assert_has(&report, part);
    }
    assert_has(&t.prints(&["stop"]).into(), "Stopped");
    eventually("the shell has ended", || !is_alive(shell));
    assert_has(&t.prints(&["stop"]).into(), "No `serve` is running");
    assert_has(&expect!(t.run("\"[$kept]\""), "output": "[]")["notice"], "has stopped");
}

#[test]
fn clients_that_start_together_get_one_serve_and_each_its_own_project() {
    let Keeping(t) = &mut Keeping::new(5.0);
    let (mut other, mut neighbour) = (t.twin("other"), t.twin("neighbour"));
    other.env.push(("ONLY_THERE", "yes".into()));
    neighbour.dir.clone_from(&t.dir);
    t.start();
    other.start();
    let [mine, theirs] =
        [&mut *t, &mut other].map(|client| client.begin("execute_command", json!({ "command": "$x = 1" })));
    expect!(t.finish(mine), "cwd": t.dir);
    expect!(other.finish(theirs), "cwd": other.dir);
    assert_eq!(t.url().split('#').next(), other.url().split('#').next());

    t.run("$x = 2");
    expect!(neighbour.run("$x"), "output": "2");
    expect!(other.run_with("$x", json!({ "session": "main" })), "output": "1");
    expect!(other.run_with("1", json!({ "session": "second" })), "cwd": other.dir);
    assert_has(&other.call("run_command", json!({ "command": "\"$PWD\"" }))["stdout"], other.dir.to_str().unwrap());
    if cfg!(unix) {
        expect!(other.run("$env:ONLY_THERE"), "output": "yes");
        expect!(t.run("$env:ONLY_THERE"), "output": "");
    }
    assert_eq!(other.call("close_session", json!({ "all": true }))["closed"].as_array().unwrap().len(), 2);
    expect!(other.call("write_file", json!({ "path": "f", "content": "" })), "path": other.dir.join("f"));
    expect!(t.run("$x"), "output": "2");
}

#[test]
fn serve_ends_only_once_no_client_command_or_tab_is_left() {
    let Keeping(t) = &mut Keeping::new(0.001);
    let tab = t.tab();
    let (pid, url) = (serve_pid(t), t.url());
    // A second, idle home shows when an unused server would have ended.
    let outlasts_an_idle_one = || {
        let Keeping(idle) = &mut Keeping::new(0.02);
        idle.url();
        idle.stop();
        eventually("the idle server has ended", || !is_alive(serve_pid(idle)));
        assert!(is_alive(pid));
    };
    drop(tab);
    outlasts_an_idle_one();
    t.run_with("while (-not (Test-Path go)) { Start-Sleep -Milliseconds 20 }", json!({ "timeout": 0 }));
    t.stop();
    outlasts_an_idle_one();
    let tab = Tab::open(&url, "main", &[]).unwrap();
    t.file("go", "");
    outlasts_an_idle_one();
    drop(tab);
    eventually("it has ended", || !is_alive(pid));
}

#[cfg(target_os = "linux")]
#[test]
fn serve_is_no_child_of_the_client_and_in_none_of_its_groups() {
    let Keeping(t) = &mut Keeping::new(5.0);
    t.url();
    let parent_group_session = |pid: u32| -> Vec<String> {
        let stat = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap();
        stat.rsplit_once(')').unwrap().1.split_whitespace().skip(1).take(3).map(Into::into).collect()
    };
    let (serve, client) = (parent_group_session(serve_pid(t)), parent_group_session(t.pid()));
    assert!(serve[0] != t.pid().to_string() && serve[1] != client[1] && serve[2] != client[2], "{serve:?} {client:?}");
}

#[test]
fn a_serve_with_older_settings_or_of_an_older_release_works_and_says_what_to_do() {
    let Keeping(t) = &mut Keeping::new(5.0);
    t.run("$kept = 7");
    t.stop();
    t.config["shell"]["timeout"] = 50.into();
    assert_has(&expect!(t.run("$kept"), "output": "7")["notice"], "other settings");
    expect!(t.run("$kept"), "notice": null);

    let mut first_release = announced(t);
    first_release.as_object_mut().unwrap().remove("details");
    fs::write(t.home.join("serve.json"), first_release.to_string()).unwrap();
    t.stop();
    assert_has(&expect!(t.run("$kept"), "output": "7")["notice"], "another release");
    assert_has(&t.refused("poll", json!({ "newer": 1 }))["notice"], "`pwsh-terminal stop`");
}

#[test]
fn a_missing_shell_is_named_and_starts_no_serve() {
    let Keeping(t) = &mut Keeping::new(5.0);
    t.config["shell"]["program"] = "pwshh".into();
    assert_has(&t.refused("execute_command", json!({ "command": "1" }))["error"], "`pwshh` was not found");
    assert!(!t.home.join("serve.json").exists());
}
