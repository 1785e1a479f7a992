//! The person's line is never split, and a password goes to its prompt or nowhere.

use serde_json::{Value, json};

use crate::harness::*;

const SHELLS: [&str; 4] = ["pwsh", "bash", "zsh", "sh"];
/// Goes on until the test makes the file `go`, and reads nothing.
const HELD: &str = "sh -c 'touch up; until [ -e go ]; do sleep 0.02; done'";

fn with_tab(shell: &str) -> (Terminal, Tab) {
    let mut t = Terminal::with_shell(shell);
    t.run("echo ready");
    let mut tab = t.tab();
    tab.sees("ready");
    (t, tab)
}

fn wait_until_held(t: &Terminal) {
    eventually("the command runs", || t.dir.join("up").exists());
}

/// Starts a command of the AI's that is held before `rest`.
fn hold(t: &mut Terminal, rest: &str) -> Pending {
    let call = t.begin("execute_command", json!({ "command": format!("{HELD}; {rest}") }));
    wait_until_held(t);
    call
}

fn persons_next_command(tab: &mut Tab) -> Value {
    let has_ended = |row: &Value| row["source"] == "person" && row["running"] == false;
    tab.hears("commands", |message| has_ended(&message["commands"][0]))["commands"][0]["command"].take()
}

fn screen_ends_with(t: &mut Terminal, text: &str) {
    let screen = |t: &mut Terminal| t.call("read_terminal", json!({}))["output"].as_str().unwrap().to_owned();
    eventually(&format!("the command line holds {text:?}"), || screen(t).ends_with(text));
}

#[test]
fn lines_typed_while_the_shell_starts_run_as_typed() {
    for ai_waits in [false, true] {
        let mut t = Terminal::new();
        let mut tab = t.tab();
        let call = ai_waits.then(|| t.begin("execute_command", json!({ "command": "'ours'" })));
        tab.press("'cancelled'\x03");
        tab.press("'ac'\x1b[D\x1b[Db\r");
        tab.press("'twx\x7fo'\r");
        assert_eq!(persons_next_command(&mut tab), "'abc'");
        assert_eq!(persons_next_command(&mut tab), "'two'");
        if let Some(call) = call {
            expect!(t.finish(call), "output": "ours");
        }
    }
}

#[test]
fn an_editor_that_has_lost_its_prompt_still_takes_the_ais_command() {
    let (mut t, mut tab) = with_tab("pwsh");
    t.run(
        "Set-PSReadLineKeyHandler Ctrl+g {
            $type = [Microsoft.PowerShell.PSConsoleReadLine]
            $editor = $type.GetField('_singleton', 'NonPublic, Static').GetValue($null)
            $type.GetField('_initialX', 'NonPublic, Instance').SetValue($editor, -100)
            Set-Content lost 1
        }",
    );
    for draft in ["", "'mine'"] {
        tab.press(&format!("{draft}\x07"));
        t.number_in("lost");
        expect!(t.run("Remove-Item lost; $Error.Count"), "output": "0");
    }
    tab.press("\r");
    assert_eq!(persons_next_command(&mut tab), "'mine'");
}

#[test]
fn a_line_that_the_ais_command_interrupts_runs_whole_after_it() {
    for shell in SHELLS {
        let (mut t, mut tab) = with_tab(shell);
        tab.press("echo do nox");
        tab.sees("nox");
        let call = hold(&mut t, "echo ours");
        tab.press("\x7ft touch ran\r");
        tab.hears("status", |status| status["keys"] == "queued" && status["draft"] == "…t touch ran");
        t.file("go", "");
        expect!(t.finish(call), "output": "ours");
        assert_eq!(persons_next_command(&mut tab), "echo do not touch ran", "{shell}");
        assert!(!t.dir.join("ran").exists());
    }
}

#[test]
fn a_line_waits_unrun_if_the_ais_command_changed_the_directory() {
    for shell in SHELLS {
        let (mut t, mut tab) = with_tab(shell);
        t.file("other/keep", "");
        let call = hold(&mut t, "cd other");
        tab.press("touch ran\r");
        tab.hears("status", |status| status["keys"] == "queued");
        t.file("go", "");
        expect!(t.finish(call), "output": "");
        screen_ends_with(&mut t, "touch ran");
        expect!(t.run("ls"), "output": "keep", "person_commands": null);
    }
}

#[test]
fn the_rest_of_a_line_answers_no_question() {
    let (mut t, mut tab) = with_tab("bash");
    tab.press("echo read");
    tab.sees("echo read");
    expect!(t.run("read -p 'Erase all? ' answer; echo \"[$answer]\""), "state": "AWAITING_INPUT");
    tab.press("y\r");
    tab.hears("status", |status| status["keys"] == "queued");
    expect!(t.call("send_input", json!({ "text": "n" })), "output": "[n]");
    assert_eq!(persons_next_command(&mut tab), "echo ready");
}

#[test]
fn an_answer_that_its_question_does_not_wait_for_never_runs() {
    let (mut t, mut tab) = with_tab("bash");
    expect!(t.run("read -p 'Name? ' name"), "state": "AWAITING_INPUT");
    tab.press("echo ");
    tab.sees("Name? echo ");
    t.call("send_interrupt", json!({}));
    tab.hears("status", |status| status["keys"] == "nowhere");
    tab.press("touch ran\r");
    tab.press("echo next\r");
    assert_eq!(persons_next_command(&mut tab), "echo next");
    assert!(!t.dir.join("ran").exists());
}

#[test]
fn a_password_that_outlives_its_prompt_goes_nowhere() {
    for (shell, ask) in [("bash", "read -s -p 'Password: ' p"), ("pwsh", "Read-Host Password -MaskInput")] {
        let (mut t, mut tab) = with_tab(shell);
        expect!(t.run(ask), "hidden_input": true);
        tab.press("Zq-");
        tab.tell(json!({}));
        tab.hears("error", |_| true);
        t.call("send_interrupt", json!({}));
        tab.press("private");
        tab.hears("status", |status| status["keys"] == "nowhere");
        tab.press("\r");
        tab.hears("status", |status| status["keys"].is_null());
        expect!(t.run("echo after"), "output": "after", "person_commands": null);
        tab.sees("after");
        t.stop();
        for part in ["Zq-", "private"] {
            assert!(!tab.text().contains(part) && !t.has_stored(part), "{shell}: {}", tab.text());
        }
    }
}

#[test]
fn the_key_that_ends_a_pager_ends_the_line() {
    let (mut t, mut tab) = with_tab("bash");
    expect!(t.run("seq 500 | less"), "state": "AWAITING_INPUT");
    tab.press("q");
    expect!(t.call("poll", json!({ "expect": "never" })), "exit_code": 0);
    tab.press("echo next\r");
    assert_eq!(persons_next_command(&mut tab), "echo next");
}

#[test]
fn a_paste_that_the_persons_command_does_not_read_waits_on_the_command_line() {
    for shell in SHELLS {
        let (mut t, mut tab) = with_tab(shell);
        tab.press(&format!("{HELD}; head -n 1 > first\r"));
        tab.hears("status", |status| status["running"]["source"] == "person");
        wait_until_held(&t);
        tab.press("one\rtouch two\rtouch three\r");
        tab.hears("status", |status| status["keys"] == "draft");
        t.file("go", "");
        screen_ends_with(&mut t, "touch three");
        expect!(t.run("cat first; ls -1"), "output": "one\nfirst\ngo\nup");
    }
}

#[test]
fn control_lasts_while_any_of_the_owners_tabs_is_open() {
    let (mut t, mut tab) = with_tab("bash");
    t.run_with("true", json!({ "session": "other" }));
    let link = t.call("share_terminal", json!({ "session": "other", "access": "control" }));
    let mut guest = Tab::open(link["url"].as_str().unwrap(), "other", &[]).unwrap();
    let mut elsewhere = Tab::open(&t.url(), "other", &[]).unwrap();
    for taker in [&mut tab, &mut guest] {
        taker.tell(json!({ "type": "control", "holder": "person" }));
        taker.hears("status", |status| status["holder"] == "person");
    }
    elsewhere.hears("status", |status| status["holder"] == "person");
    drop((tab, guest));
    // The guest's control has lapsed, so the owner's would have too.
    elsewhere.hears("status", |status| status["holder"] == "shared");
    expect!(t.refused("execute_command", json!({ "command": "true" })), "status": "busy");
    expect!(t.refused("resize_terminal", json!({ "cols": 120, "rows": 30 })), "status": "busy");
}

#[test]
fn a_pause_stops_the_ai_everywhere_until_the_person_ends_it() {
    let (mut t, mut tab) = with_tab("bash");
    tab.tell(json!({ "type": "control", "holder": "person", "all": true }));
    tab.hears("status", |status| status["paused"] == true);
    for (tool, arguments) in [
        ("execute_command", json!({ "command": "touch ran" })),
        ("execute_command", json!({ "command": "touch ran", "if_busy": "one_shot" })),
        ("execute_command", json!({ "command": "touch ran", "session": "new" })),
        ("run_command", json!({ "command": "touch ran" })),
        ("write_file", json!({ "path": "ran", "content": "" })),
        ("open_session", json!({ "session": "new" })),
        ("share_terminal", json!({ "access": "control" })),
    ] {
        assert_has(&expect!(t.refused(tool, arguments), "status": "busy")["error"], "paused");
    }
    assert_has(&t.call("read_terminal", json!({}))["output"], "ready");
    tab.tell(json!({ "type": "control", "holder": "shared", "all": true }));
    tab.hears("status", |status| status["holder"] == "shared");
    expect!(t.run("ls"), "output": "");
}
