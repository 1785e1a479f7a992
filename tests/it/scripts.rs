//! The script library.

use serde_json::{Value, json};

use crate::harness::*;

const ODD_NAMES: [&str; 4] = ["../it's; a $(name) `x` \"q\"", "CON", "-h", "größe ‘日本’ 100%"];
const ODD_ARGS: [&str; 11] = [
    "a $b; 'c'",
    "",
    "-Force",
    "\"q\" \\",
    "$(exit 9) `x`",
    "’; exit 9; ‘",
    "*",
    "007",
    "two\nlines",
    "!! ~",
    "日本 🙂",
];

fn run(t: &mut Terminal, name: &str, content: &str, args: &[&str]) -> Value {
    expect!(t.call("save_script", json!({ "name": name, "content": content })), "saved": name);
    t.call("run_script", json!({ "name": name, "args": args }))
}

fn names_and_arguments_stay_text(mut t: Terminal, echo: &str) {
    for name in ODD_NAMES {
        let shown = ODD_ARGS.map(|arg| format!("[{arg}]")).join("\n");
        expect!(run(&mut t, name, echo, &ODD_ARGS), "output": shown, "exit_code": 0);
    }
}

/// `clean` prints three lines and exits with 4, which must not end the shell that holds `$kept`.
fn saved_by_any_editor(mut t: Terminal, clean: &str) {
    let forms = [
        clean.to_owned(),
        clean.replace('\n', "\r"),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        format!("\n\n{clean}\n\n"),
    ];
    for content in forms {
        expect!(run(&mut t, "edited", &content, &[]), "output": "héllo\n\n5", "exit_code": 4);
        expect!(t.call("list_scripts", json!({ "name": "edited" }))["scripts"][0], "content": content);
    }
    expect!(t.run("echo $kept"), "output": "kept", "notice": null);
}

#[test]
fn names_and_arguments_stay_text_in_powershell() {
    names_and_arguments_stay_text(Terminal::new(), "foreach ($arg in $args) { \"[$arg]\" }");
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing_in_powershell() {
    let mut t = Terminal::new();
    t.run("$kept = 'kept'");
    saved_by_any_editor(t, "param($None)\n@'\nhéllo\n\n5\n'@\nexit 4");
}

#[cfg(unix)]
#[test]
fn names_and_arguments_stay_text_in_bash() {
    names_and_arguments_stay_text(Terminal::with_shell("bash"), r#"printf '[%s]\n' "$@""#);
}

#[cfg(unix)]
#[test]
fn line_ends_and_a_byte_order_mark_change_nothing_in_bash() {
    let mut t = Terminal::with_shell("bash");
    t.run("kept=kept");
    saved_by_any_editor(t, "#!/bin/bash\ncat <<END\nhéllo\n\n5\nEND\nexit \\\n  4");
}

#[test]
fn a_script_and_its_whole_output_outlast_the_server() {
    let mut t = Terminal::new();
    let ran = run(&mut t, "count", "1..2000", &[]);
    assert!(ran["omitted_lines"].is_number(), "{ran}");
    t.stop();
    let page = t.call("get_command_output", json!({ "command_id": ran["command_id"], "offset": 999, "limit": 1 }));
    expect!(page, "output": "1000", "total_lines": 2000);
    expect!(t.call("list_scripts", json!({}))["scripts"][0], "name": "count", "times_used": 1, "content": null);
    assert_has(&t.refused("run_script", json!({ "name": "cuont" }))["error"], "\"count\"");
    expect!(t.call("delete_script", json!({ "name": "count" })), "deleted": "count");
    assert_has(&t.refused("delete_script", json!({ "name": "count" }))["error"], "none is saved");
}

#[test]
fn a_failing_or_unparsable_script_fails_with_the_shells_words() {
    let mut t = Terminal::new();
    expect!(run(&mut t, "native", &format!("{}\nexit $LASTEXITCODE", exiting(3)), &[]), "exit_code": 3);
    assert_has(&expect!(run(&mut t, "throws", "throw 'no luck'", &[]), "exit_code": 1)["output"], "no luck");
    expect!(run(&mut t, "unfinished", "New-Item ran\nif (1) {", &[]), "exit_code": 1);
    assert!(!t.dir.join("ran").exists());
    expect!(run(&mut t, "empty", "", &[]), "exit_code": 0, "output": "");
}

#[test]
fn scripts_and_commands_sent_together_run_in_turn() {
    let mut t = Terminal::new();
    let mut calls = Vec::new();
    for round in 0..5 {
        let name = format!("step {round}");
        t.begin("save_script", json!({ "name": name, "content": format!("$env:TRAIL += '{round}'") }));
        t.begin("run_script", json!({ "name": name }));
        calls.push(t.begin("execute_command", json!({ "command": "$env:TRAIL" })));
    }
    for (round, call) in calls.into_iter().enumerate() {
        expect!(t.finish(call), "output": "01234"[..=round]);
    }
}

#[test]
fn a_scripts_command_runs_the_script_that_it_names_in_powershell() {
    let mut t = Terminal::new();
    for name in ["a", "A", "b"] {
        run(&mut t, name, &format!("'ran {name}'"), &[]);
    }
    expect!(t.run("& (Get-SavedScript 'a')"), "output": "ran a");
    assert_has(&expect!(t.run("& (Get-SavedScript 'c')"), "exit_code": 1)["output"], "the script c is not loaded");
}

#[test]
fn a_script_over_the_limit_is_refused_by_name() {
    let mut t = Terminal::new();
    let content = "#".repeat((8 << 20) + 1);
    assert_has(&t.refused("save_script", json!({ "name": "big", "content": content }))["error"], "8 MiB");
    expect!(t.call("list_scripts", json!({})), "scripts": []);
}
