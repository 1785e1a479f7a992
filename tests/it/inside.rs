//! Commands, scripts and files in a shell behind a real sshd, or nested on this machine.

use std::{fs, process::Command};

use serde_json::{Value, json};

use crate::harness::*;

const FAR_SHELLS: [&str; 4] = ["bash --norc", "zsh -f", "dash", "busybox ash"];

fn logged_in(sshd: &Sshd, shell: &str) -> Terminal {
    println!("in {shell}");
    let mut t = Terminal::with_shell("bash");
    expect!(t.run(&sshd.login_by_key(shell, sshd.port)), "state": "AWAITING_INPUT");
    t
}

#[track_caller]
fn inside(t: &mut Terminal, command: &str) -> Value {
    t.run_with(command, json!({ "inside": true }))
}

#[track_caller]
fn refused_inside(t: &mut Terminal, command: &str) -> Value {
    t.refused("execute_command", json!({ "command": command, "inside": true }))["error"].take()
}

fn signal(name: &str, pid: &Value) {
    assert!(
        Command::new("sh").args(["-c", &format!("kill -{name} {}", pid.as_str().unwrap())]).status().unwrap().success()
    );
}

#[test]
fn results_history_and_tabs_name_the_host_and_nothing_is_left_there() {
    let sshd = Sshd::start();
    for shell in FAR_SHELLS {
        let mut t = logged_in(&sshd, shell);
        let mut tab = t.tab();
        assert_has(
            &expect!(t.refused("execute_command", json!({ "command": "true" })), "status": "busy")["error"],
            "inside",
        );
        let result =
            expect!(inside(&mut t, "x=7; cat <<E\n\ta $x!\n\nb\nE"), "output": "\ta 7!\n\nb", "cwd": sshd.home);
        let host = &result["inside"]["host"];
        assert_eq!(inside(&mut t, "uname -n")["output"], *host);
        expect!(t.call("get_command_history", json!({ "query": "x=7" }))["commands"][0], "host": host, "cwd": sshd.home);
        tab.hears("status", |status| status["inside"]["host"] == *host);
        tab.hears("commands", |message| message["commands"][0]["host"] == *host);
        tab.sees("uname -n");
        assert!(!tab.text().contains("__pt") && !tab.text().contains("token-"), "{}", tab.text());

        expect!(inside(&mut t, "exit 3"), "exit_code": 3, "inside": null);
        expect!(t.run("echo ${x-here}"), "output": "here", "cwd": t.dir);
        for file in fs::read_dir(&sshd.home).unwrap().flatten() {
            assert_eq!(fs::read_to_string(file.path()).unwrap(), "", "{file:?}");
        }
    }
}

#[test]
fn a_pause_is_no_question_and_a_password_is_hidden() {
    let sshd = Sshd::start();
    for shell in FAR_SHELLS {
        let mut t = logged_in(&sshd, shell);
        expect!(inside(&mut t, "printf 'Step 1? '; sleep 1; echo ok"), "state": "EXITED", "output": "Step 1? ok");
        let asks = "sh -c 'read a; stty -echo; printf Code; read b; stty echo; echo; echo $a ${#b}'";
        expect!(inside(&mut t, asks), "state": "AWAITING_INPUT", "hidden_input": null);
        expect!(t.call("send_input", json!({ "text": "one" })), "state": "AWAITING_INPUT", "hidden_input": true);
        expect!(t.call("send_input", json!({ "text": "s3cret-word\ntouch unread" })), "output": "one 11", "exit_code": 0);
        expect!(inside(&mut t, "ls"), "output": "");
        assert!(!t.has_stored("s3cret-word"));
    }
}

#[test]
fn a_command_that_ends_unwatched_is_polled_and_gets_no_more_input() {
    let sshd = Sshd::start();
    let mut t = logged_in(&sshd, "bash --norc");
    t.run_with("until [ -e go ]; do sleep 0.1; done; echo done; (exit 4)", json!({ "inside": true, "timeout": 0 }));
    fs::write(sshd.home.join("go"), "").unwrap();
    t.tab().hears("status", |status| status["running"]["host"].is_null());
    assert_has(&t.refused("send_input", json!({ "text": "touch typed" }))["error"], "has ended");
    expect!(t.call("poll", json!({})), "output": "done", "exit_code": 4);
    // At the prompt, input is a line for the shell, as it was before the hooks.
    assert_has(&t.call("send_input", json!({ "text": "echo $((6 * 7))", "expect": "42" }))["output"], "42");
    expect!(inside(&mut t, "ls"), "output": "go");
}

#[test]
fn long_text_scripts_and_files_arrive_exactly() {
    let sshd = Sshd::start();
    for shell in FAR_SHELLS {
        let mut t = logged_in(&sshd, shell);
        expect!(inside(&mut t, &format!("x='{}'; printf %s \"$x\" | wc -c", "é'\\''".repeat(20_000))), "output": "60000");
        t.call("save_script", json!({ "name": "s", "content": "echo \"$1|$2\"\r\nexit 5\r\n" }));
        expect!(t.call("run_script", json!({ "name": "s", "args": ["a b", "$x'"], "inside": true })), "output": "a b|$x'", "exit_code": 5);

        let path = sshd.home.join("-new dir/é.txt");
        let written = t.call(
            "write_file",
            json!({ "path": "-new dir/é.txt", "content": "one\r\n\ttwo %s \\n\r\n", "inside": true }),
        );
        expect!(written, "path": path);
        t.call(
            "write_file",
            json!({ "path": path, "content": "日本\r\n".repeat(2000), "append": true, "inside": true }),
        );
        t.call("edit_file", json!({ "path": "~/-new dir/é.txt", "old": "two", "new": "2\n3", "inside": true }));
        assert_eq!(
            fs::read_to_string(&path).unwrap(),
            "one\r\n\t2\r\n3 %s \\n\r\n".to_owned() + &"日本\r\n".repeat(2000)
        );
        expect!(t.call("read_file", json!({ "path": path, "offset": 2, "limit": 2, "inside": true })), "total_lines": 2003);
        for (tool, mut arguments, reason) in [
            ("read_file", json!({ "path": "absent" }), "no such file"),
            ("read_file", json!({ "path": "/dev/zero" }), "not a file"),
            ("write_file", json!({ "path": "/proc/version/x", "content": "" }), "could not write"),
        ] {
            arguments["inside"] = true.into();
            assert_has(&t.refused(tool, arguments)["error"], reason);
        }
        assert_eq!(fs::read_dir(&t.dir).unwrap().count(), 0);
        assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
    }
}

#[test]
fn the_innermost_of_several_shells_is_used() {
    let sshd = Sshd::start();
    let mut t = logged_in(&sshd, "bash --norc");
    expect!(inside(&mut t, "level=one; zsh -f; echo back"), "state": "AWAITING_INPUT");
    expect!(inside(&mut t, "level=two; dash")["inside"], "shell": "zsh");
    expect!(inside(&mut t, "echo ${level-three}"), "output": "three");
    expect!(inside(&mut t, "exit 5"), "exit_code": 5);
    expect!(inside(&mut t, "echo $level"), "output": "two");
    assert_has(&inside(&mut t, "exit")["output"], "back");
    expect!(inside(&mut t, "echo $level"), "output": "one");
}

#[test]
fn a_dropped_connection_is_an_error_and_nothing_runs_here() {
    let sshd = Sshd::start();
    let mut t = logged_in(&sshd, "bash --norc");
    assert_has(&refused_inside(&mut t, "kill -9 $PPID; sleep 5"), "connection was lost");
    assert_has(&refused_inside(&mut t, "touch ran"), "not run");

    // The link freezes, the command is typed, and only then the link drops.
    t.run(&sshd.login_by_key("dash", sshd.port));
    let server = inside(&mut t, "echo $PPID")["output"].take();
    signal("STOP", &server);
    let sent = t.run_with("touch ran", json!({ "inside": true, "timeout": 1 }));
    assert_has(&expect!(sent, "status": "running")["notice"], "not yet reported");
    signal("KILL", &server);
    assert_has(
        &expect!(t.call("poll", json!({})), "exit_code": 255)["notice"],
        "did not run in the session's own shell",
    );
    expect!(t.run("ls"), "output": "");
}

/// Runs `last_command` in the far shell, and then drops the connection, after which a program here asks a question.
fn assert_not_typed_into_after_a_drop(shell: &str, last_command: &str) {
    let sshd = Sshd::start();
    let mut t = Terminal::with_shell("bash");
    t.run(&format!("{}; echo; read -p 'Next'': ' next; echo \"[$next]\"", sshd.login_by_key(shell, sshd.port)));
    let server = inside(&mut t, "echo $PPID")["output"].take();
    let mut tab = t.tab();
    inside(&mut t, last_command);
    signal("KILL", &server);
    tab.sees("Next:");
    assert_has(&refused_inside(&mut t, "touch ran"), "nothing was typed");
    assert_has(&t.call("send_input", json!({ "text": "mine" }))["output"], "[mine]");
}

#[test]
fn a_program_that_follows_a_dropped_connection_is_not_typed_into() {
    FAR_SHELLS.iter().for_each(|shell| assert_not_typed_into_after_a_drop(shell, "true"));
}

#[test]
fn a_connection_that_drops_before_the_prompt_is_noticed_in_bash() {
    assert_not_typed_into_after_a_drop("bash --norc", "PS1='$(sleep 60)$ '");
}

#[test]
fn a_connection_that_drops_before_the_prompt_is_noticed_in_zsh() {
    assert_not_typed_into_after_a_drop("zsh -f", "setopt promptsubst; PS1='$(sleep 60)$ '");
}

#[test]
fn a_connection_that_drops_before_the_prompt_is_noticed_in_sh() {
    assert_not_typed_into_after_a_drop("dash", "PS1='$(sleep 60)$ '");
}

#[test]
fn a_shell_that_follows_one_lost_before_its_prompt_can_be_entered() {
    let sshd = Sshd::start();
    let mut t = Terminal::with_shell("bash");
    t.run(&format!("{}; PS1='next''$ ' dash", sshd.login_by_key("bash --norc", sshd.port)));
    signal("KILL", &inside(&mut t, "PS1='$(sleep 60)$ '; echo $PPID")["output"]);
    t.tab().sees("next$");
    assert_has(&refused_inside(&mut t, "touch ran"), "needs an Enter");
    t.call("send_input", json!({ "text": "" }));
    assert_has(&refused_inside(&mut t, "touch ran"), "another shell's");
    expect!(inside(&mut t, "ls; echo here"), "output": "here", "cwd": t.dir);
}

#[test]
fn a_command_meant_for_a_lost_login_does_not_run_in_the_next() {
    let sshd = Sshd::start();
    let mut t = Terminal::with_shell("bash");
    let (first, second) =
        (sshd.login_by_key("bash --norc", sshd.port), sshd.login_by_key("env PS1=ne\"\"xt% dash", sshd.port));
    t.run(&format!("{first}; echo; {second}"));
    let mut tab = t.tab();
    let server = inside(&mut t, "mkdir build; cd build; PS1='fir''st$ '; echo $PPID")["output"].take();
    tab.sees("first$");
    signal("KILL", &server);
    tab.sees("next%");
    assert_has(&refused_inside(&mut t, "touch ran"), "another shell's");
    expect!(inside(&mut t, "find . -name ran"), "output": "", "cwd": sshd.home);
}

#[test]
fn an_inner_prompt_that_hangs_can_be_interrupted() {
    let sshd = Sshd::start();
    let mut t = logged_in(&sshd, "bash --norc");
    inside(&mut t, "PROMPT_COMMAND+='\n[ -e hung ] || { touch hung; sleep 600; }'");
    t.refused("execute_command", json!({ "command": "touch ran", "inside": true, "timeout": 1 }));
    t.call("send_interrupt", json!({}));
    expect!(inside(&mut t, "ls"), "output": "hung");
}

#[test]
fn a_slow_or_taller_prompt_costs_no_command() {
    let sshd = Sshd::start();
    for shell in ["bash --norc", "dash"] {
        let mut t = logged_in(&sshd, shell);
        inside(&mut t, "PS1='first row\n$([ ! -e slow ] || { rm slow; sleep 4; })$ '");
        expect!(inside(&mut t, "touch slow; echo one"), "output": "one");
        expect!(inside(&mut t, "echo two"), "output": "two");
    }
}

#[test]
fn a_question_of_an_inner_prompt_hook_can_be_answered() {
    let sshd = Sshd::start();
    let mut t = logged_in(&sshd, "bash --norc");
    inside(&mut t, "PS1='$([ -e answer ] || { read -p \"Update? \" reply; echo \"$reply\" >answer; })$ '");
    let waited = t.refused("execute_command", json!({ "command": "touch ran", "inside": true, "timeout": 1 }));
    assert_has(&waited["error"], "nothing was typed");
    t.call("send_input", json!({ "text": "later" }));
    expect!(inside(&mut t, "ls; cat answer"), "output": "answer\nlater");
}

#[test]
fn what_is_no_shell_is_not_typed_into_and_stays_usable() {
    let mut t = Terminal::with_shell("bash");
    assert_has(&refused_inside(&mut t, "true"), "no command is running");
    for program in ["python3 -q", "sqlite3", "read -sp 'Password: '", "vim -u NONE"] {
        t.run(program);
        assert_has(&refused_inside(&mut t, "touch ran"), "nothing was typed");
        t.call("restart_session", json!({}));
    }
    // This one has a shell's prompt, so it gets the probe.
    t.run("python3 -q -ic 'import sys; sys.ps1 = \"$ \"'");
    assert_has(&refused_inside(&mut t, "open('ran', 'w')"), "no shell's answer");
    expect!(t.call("send_input", json!({ "text": "6 * 7" })), "output": "42");
    let background = json!({ "command": "true", "inside": true, "background": true });
    assert_has(&t.refused("execute_command", background)["error"], "`background`");
    assert!(!t.dir.join("ran").exists());
}

#[test]
fn an_inner_shells_nonce_has_no_power_outside_its_level() {
    let sshd = Sshd::start();
    let mut t = logged_in(&sshd, "bash --norc");
    let forged =
        inside(&mut t, "__pt_mark M request; __pt_mark H 'sh;root;other'; __pt_mark D '9;claim'; __pt_mark D 9");
    assert_ne!(expect!(forged, "exit_code": 9)["inside"]["host"], "other");
    inside(&mut t, "cd /");
    expect!(t.call("get_terminal_status", json!({})), "cwd": t.dir);
    expect!(t.refused("execute_command", json!({ "command": "true" })), "status": "busy");
    inside(&mut t, "exit");
    expect!(t.run("echo here"), "output": "here");
}

#[test]
fn the_persons_shell_needs_their_consent_once_and_their_line_is_kept() {
    let sshd = Sshd::start();
    for shell in ["bash --norc", "dash"] {
        let mut t = Terminal::with_shell("bash");
        t.run("true");
        let mut tab = t.tab();
        tab.press(&format!("{}\r", sshd.login_by_key(&format!("env PS1=fa\"\"r% {shell}"), sshd.port)));
        tab.sees("far%");
        for allow in [false, true] {
            let pending = t.begin("execute_command", json!({ "command": "echo first", "inside": true }));
            let id = tab.hears("approval", |_| true)["id"].take();
            tab.tell(json!({ "type": "approve", "id": id, "allow": allow }));
            assert_eq!(t.outcome(pending).0, !allow);
        }
        tab.press("echo half");
        tab.sees("half");
        expect!(inside(&mut t, "echo mine"), "output": "mine");
        tab.sees("mine\r\n");
        tab.shows_prompt_with("half");
        tab.press("-way\r");
        tab.hears("commands", |message| {
            message["commands"][0]["command"] == "echo half-way" && message["commands"][0]["running"] == false
        });
        expect!(inside(&mut t, "true"), "person_commands": [{ "command": "echo half-way", "exit_code": 0 }]);
    }
}

#[test]
fn plain_commands_go_on_after_the_shell_replaces_itself() {
    for (own, command) in [("bash", "exec bash"), ("bash", "exec zsh -f"), ("zsh", "x=1; exec sh")] {
        let mut t = Terminal::with_shell(own);
        expect!(t.run(command), "exit_code": 0, "output": "");
        expect!(t.run("cd /; echo one; (exit 3)"), "output": "one", "exit_code": 3, "cwd": "/", "inside": null);
    }
}
