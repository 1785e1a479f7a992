//! The command prompt in a ConPTY.

use serde_json::json;

use super::{left_to_windows, on_each_console};
use crate::harness::*;

/// Its side files lie in a folder whose name is full of what cmd takes for syntax.
fn cmd() -> Terminal {
    let mut t = Terminal::with_shell("cmd");
    let temporary = t.user.join("Tom & Zoë (x86)!");
    std::fs::create_dir(&temporary).unwrap();
    t.env.push(("TMP", temporary.display().to_string()));
    t
}

#[test]
fn state_persists_and_exit_codes_are_never_stale() {
    for mut t in on_each_console(cmd) {
        t.file("sub dir/keep", "");
        expect!(t.run("set WORD=hello\ncd \"sub dir\""), "output": "", "exit_code": 0, "cwd": t.dir.join("sub dir"));
        expect!(t.run("echo %WORD%\ndir /b"), "output": "hello\nkeep", "exit_code": 0);
        expect!(t.run("cmd /c exit 7"), "output": "", "exit_code": 7);
        expect!(t.run("echo fine"), "output": "fine", "exit_code": 0);
        expect!(t.run("exit /b 4\necho unreached"), "output": "", "exit_code": 4);
        expect!(t.run("no-such-program"), "success": false);
        expect!(t.run("<nul set /p =unfinished\nexit /b 0"), "output": "unfinished");
    }
}

#[test]
fn text_of_many_lines_runs_as_a_batch_file() {
    for mut t in on_each_console(cmd) {
        let text = "for %%i in (a b) do (\n  echo %%i\n)\n\ngoto last\necho skipped\n:last\r\necho \"100%% & more!\"";
        expect!(t.run(text), "output": "a\nb\n\"100% & more!\"", "exit_code": 0);
    }
}

#[test]
fn a_question_is_answered() {
    for mut t in on_each_console(cmd) {
        let asked = expect!(t.run("set /p NAME=Name: \necho Hello, %NAME%"), "state": "AWAITING_INPUT");
        assert_has(&asked["tail"], "Name:");
        let answered = expect!(t.call("send_input", json!({ "text": "Ada" })), "exit_code": 0);
        assert_has(&answered["output"], "Hello, Ada");
    }
}

#[test]
fn a_replaced_or_echoed_prompt_neither_hangs_nor_ends_a_command() {
    let mut t = cmd();
    let result = expect!(t.run("echo on\necho first\necho second\nexit /b 5"), "exit_code": 5);
    assert_has(&result["output"], "\nsecond");
    for change in ["prompt mine$G", "set PROMPT=", "set PROMPT=(venv) %PROMPT%", "echo on"] {
        expect!(t.run(change), "exit_code": 0);
        expect!(t.run("echo next"), "output": "next");
    }
}

#[test]
fn a_nested_cmd_is_a_program_that_waits_for_input() {
    let mut t = cmd();
    // Wine's cmd does not inherit the prompt.
    expect!(t.run("cmd /k set PROMPT=%PROMPT%"), "state": "AWAITING_INPUT");
    expect!(t.call("send_input", json!({ "text": "exit 4" })), "exit_code": 4);
    expect!(t.run("echo next"), "output": "next", "exit_code": 0);
}

#[test]
fn the_shells_exit_is_seen_and_a_grandchild_dies_with_a_killed_server() {
    for mut t in on_each_console(cmd) {
        expect!(t.run("exit 9"), "state": "EXITED", "exit_code": 9);
        t.file("sleeper.cmd", "@pwsh -NoProfile -Command \"Set-Content pid $PID; Start-Sleep 600\"\r\n");
        expect!(t.run("start /b cmd /c sleeper.cmd"), "exit_code": 0);
        let grandchild = t.number_in("pid");
        assert!(is_alive(grandchild));
        t.kill();
        eventually("the grandchild ends", || !is_alive(grandchild));
    }
}

#[test]
fn the_persons_commands_are_reported_and_their_half_typed_line_is_put_back() {
    let mut t = cmd();
    t.run("set WORD=hello");
    let mut tab = t.tab();
    tab.press("echo %WORD%-1\r");
    tab.hears("commands", |news| news["commands"][0]["source"] == "person" && news["commands"][0]["running"] == false);
    tab.press("echo %WORD%-half");
    tab.sees("-half");
    let result = expect!(t.run("echo mine"), "output": "mine");
    expect!(result["person_commands"][0], "command": "echo %WORD%-1");
    tab.press("way\r");
    tab.sees("hello-halfway");
}

#[test]
fn one_shots_and_saved_scripts_give_their_exit_codes() {
    let mut t = cmd();
    let result = t.call("run_command", json!({ "command": "echo out\n>&2 echo oops\nexit /b 6" }));
    expect!(result, "stdout": "out\r\n", "stderr": "oops\r\n", "exit_code": 6);
    expect!(t.call("run_command", json!({ "command": "echo fine" })), "exit_code": 0);
    t.call("save_script", json!({ "name": "greet", "content": "echo Hi %1\nexit /b 4" }));
    expect!(t.call("run_script", json!({ "name": "greet", "args": ["A & B"] })), "output": "Hi \"A & B\"", "exit_code": 4);
    assert_has(&t.refused("run_script", json!({ "name": "greet", "args": ["\""] }))["error"], "quote");
}

#[test]
fn text_is_utf8_and_a_syntax_error_fails_at_once() {
    if left_to_windows("Wine's cmd reads batch files in the OEM code page, and goes on after a syntax error") {
        return;
    }
    for mut t in on_each_console(cmd) {
        expect!(t.run("echo grüße 日本"), "output": "grüße 日本");
        expect!(t.run("if ("), "state": "EXITED", "success": false);
        expect!(t.run("echo next"), "output": "next", "exit_code": 0);
    }
}

#[test]
fn ctrl_c_ends_a_command_without_a_question() {
    if left_to_windows("Wine's console has no Ctrl+C") {
        return;
    }
    for mut t in on_each_console(cmd) {
        t.run_with("ping -n 600 127.0.0.1\necho unreached", json!({ "interactive": true, "expect": "TTL" }));
        t.call("send_interrupt", json!({}));
        let result = expect!(t.call("poll", json!({ "expect": "unreached" })), "exit_code": 130);
        assert_lacks(&result["output"], "unreached");
        expect!(t.run("echo next"), "output": "next", "exit_code": 0);
    }
}
