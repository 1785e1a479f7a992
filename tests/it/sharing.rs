//! The AI and the person at one keyboard.

use serde_json::json;

use crate::harness::*;

const LEFT: &str = "\x1b[D";

/// A shell at its prompt, and a tab on it.
fn shared() -> (Terminal, Tab) {
    let mut t = Terminal::new();
    t.run("function global:prompt { 'ready> ' }");
    let mut tab = t.tab();
    tab.sees("ready>");
    // Until the editor has started, .NET may take an arrow key for the answer to its question about the cursor.
    tab.press("#");
    tab.shows_prompt_with("#");
    tab.press("\x7f");
    (t, tab)
}

fn sees_the_end_of(tab: &mut Tab, command: &str) {
    tab.hears("commands", |news| news["commands"][0]["command"] == command && news["commands"][0]["running"] == false);
}

#[test]
fn a_half_typed_line_is_put_back_with_its_cursor_and_the_ai_hears_what_ran() {
    let (mut t, mut tab) = shared();
    tab.press(&format!("'half-'{LEFT}!"));
    tab.sees("half-!");
    for _ in 0..2 {
        expect!(t.run("'from the ai'"), "output": "from the ai", "person_commands": null);
    }
    eventually("the line is back", || {
        t.call("read_terminal", json!({}))["output"].as_str().unwrap().ends_with("from the ai\nready> 'half-!'")
    });
    tab.press(&format!("whole\x1b[F; {}\r", exiting(8)));
    let command = format!("'half-!whole'; {}", exiting(8));
    sees_the_end_of(&mut tab, &command);
    expect!(t.run("'mine'"), "output": "mine", "person_commands": [{ "command": command, "exit_code": 8 }]);
    expect!(t.run("'again'"), "person_commands": null);
}

#[test]
fn a_shells_first_command_is_shown_and_can_be_recalled() {
    let (mut t, mut tab) = shared();
    assert_has(&t.call("read_terminal", json!({}))["output"], "> function global:prompt { 'ready> ' }\nready>");
    tab.press("\x1b[A; 'again'\r");
    sees_the_end_of(&mut tab, "function global:prompt { 'ready> ' }; 'again'");
}

#[test]
#[cfg(unix)]
fn what_the_person_types_while_the_shell_starts_does_not_reach_the_ais_command() {
    let mut t = Terminal::new();
    t.config["shell"]["load_profile"] = true.into();
    t.env.push(("XDG_CONFIG_HOME", t.dir.display().to_string()));
    t.file("powershell/profile.ps1", format!("Set-Content started 1; {}", Terminal::gate("go")));
    let call = t.begin("execute_command", json!({ "command": "\"[$(Read-Host Who)]\"" }));
    t.number_in("started");
    let mut tab = t.tab();
    tab.press("'early'");
    tab.sees("'early'");
    t.open_gate("go");
    assert_asks(t.finish(call), "", "Who: ");
    assert_ends(t.answer("ada"), "[ada]", 0);
    eventually("the line is back", || {
        t.call("read_terminal", json!({}))["output"].as_str().unwrap().ends_with("> 'early'")
    });
}

#[test]
fn the_ai_never_types_into_the_persons_program() {
    let (mut t, mut tab) = shared();
    tab.press("$said = Read-Host Theirs\r");
    tab.sees("Theirs: ");
    for (tool, arguments) in [
        ("execute_command", json!({ "command": "'intruding'" })),
        ("send_input", json!({ "text": "intruding" })),
        ("send_keys", json!({ "keys": ["x", "enter"] })),
        ("send_interrupt", json!({})),
    ] {
        assert_has(&expect!(t.refused(tool, arguments), "status": "busy")["error"], "`$said = Read-Host Theirs`");
    }
    assert_asks(t.poll(), "", "Theirs: ");
    tab.press("only mine\r");
    sees_the_end_of(&mut tab, "$said = Read-Host Theirs");
    assert_ends(t.run("$said"), "only mine", 0);
}

#[test]
fn the_person_answers_the_ais_prompts_and_the_password_is_kept_nowhere() {
    let (mut t, mut tab) = shared();
    let command = format!("$u = Read-Host User; $p = Read-Host Key -AsSecureString; $p.Length; {}", exiting(1));
    // Ends the line that `shared` began, which would otherwise keep the keys that follow.
    tab.received.clear();
    tab.press("\r");
    tab.sees("ready>");
    assert_asks(t.run(&command), "", "User: ");
    tab.press("ada\r");
    tab.hears("status", |status| status["hidden_input"] == true);
    assert_asks_secret(t.poll(), "User: ada", "Key: ");
    tab.press("typed-by-hand\r");
    sees_the_end_of(&mut tab, &command);
    assert_ends(expect!(t.poll(), "person_commands": null, "finished": null), "Key: *************\n13", 1);
    assert!(!tab.text().contains("typed-by-hand"));
    t.stop();
    assert!(!t.has_stored("typed-by-hand"));
}

#[test]
fn while_the_person_has_control_the_ai_can_only_read() {
    let (mut t, mut tab) = shared();
    assert_asks(t.run("\"[$(Read-Host Who)]\""), "", "Who: ");
    let mut hand_to = |holder: &str| {
        tab.messages.clear();
        tab.tell(json!({ "type": "control", "holder": holder }));
        tab.hears("status", |status| status["holder"] == holder);
    };
    hand_to("person");
    for (tool, arguments) in [
        ("execute_command", json!({ "command": "New-Item ran" })),
        ("send_input", json!({ "text": "early" })),
        ("send_interrupt", json!({})),
        ("restart_session", json!({})),
    ] {
        assert_has(&t.refused(tool, arguments)["error"], "taken control");
    }
    assert_has(&t.call("read_terminal", json!({}))["output"], "Who:");
    assert_asks(t.poll(), "", "Who: ");
    hand_to("shared");
    assert_ends(t.answer("late"), "[late]", 0);
    assert_ends(t.run("Test-Path ran"), "False", 0);
}
