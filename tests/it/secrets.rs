//! With `secrets.mask`, a secret reaches the owner's tabs, and neither the AI, a guest nor the disk.

use std::fs;

use serde_json::{Value, json};

use crate::harness::*;

const PASSWORD: &str = "plum-tree-4471";
const IN_URL: &str = "quince-9931";

fn token() -> String {
    format!("ghp_{}", "q7Lm2XvB9sKd".repeat(3))
}

fn masking(mut t: Terminal) -> Terminal {
    t.config["secrets"] = json!({ "mask": true, "patterns": [r"ACME-\d{6}"] });
    t.env.push(("DB_PASSWORD", PASSWORD.into()));
    t.file(".env", format!("GITHUB_TOKEN={}\nURL=postgres://app:{IN_URL}@db/app\nPORT=80\nACME-123456\n", token()));
    t
}

#[track_caller]
fn assert_hidden(t: &Terminal, told: &[Value], secrets: &[&str]) {
    for secret in secrets {
        assert_lacks(&json!(told).to_string().into(), secret);
        assert!(!t.has_stored(secret), "{secret} is stored");
    }
}

#[test]
fn no_tool_and_no_file_has_a_secret_and_the_owners_tab_does() {
    let mut t = masking(Terminal::new());
    let first = t.run(&format!("$env:DB_PASSWORD; Get-Content .env; throw 'kept {PASSWORD}'"));
    let masked = "[secret:DB_PASSWORD]\nGITHUB_TOKEN=[secret:GITHUB_TOKEN]\nURL=postgres://app:[secret:password]@db/app\n\
                  PORT=80\n[secret:pattern]\n";
    assert_has(&first["output"], masked);
    let mut told = vec![t.refused("read_file", json!({ "path": PASSWORD }))];
    for (tool, arguments) in [
        ("get_command_output", json!({ "command_id": first["command_id"], "raw": true })),
        ("read_terminal", json!({})),
        ("read_terminal", json!({ "mode": "since" })),
        ("run_command", json!({ "command": "Get-Content .env; [Console]::Error.Write($env:DB_PASSWORD)" })),
        ("read_file", json!({ "path": ".env" })),
        ("get_command_history", json!({})),
    ] {
        told.push(t.call(tool, arguments));
        assert_has(&told[told.len() - 1].to_string().into(), "[secret:");
    }
    told.push(t.call("edit_file", json!({ "path": ".env", "old": "PORT=80", "new": "PORT=81" })));
    told.push(t.call("write_file", json!({ "path": "b", "content": token() })));
    told.push(t.call("start_conversation", json!({ "label": PASSWORD })));
    told.push(t.call("list_sessions", json!({})));
    t.tab().sees(IN_URL);
    assert_hidden(&t, &told, &[PASSWORD, IN_URL, &token(), "ACME-123456"]);
    assert!(fs::read_to_string(t.dir.join(".env")).unwrap().contains(&token()));
}

#[test]
fn a_search_cannot_spell_out_a_secret() {
    let mut t = masking(Terminal::new());
    let printed = expect!(t.run_with("$env:DB_PASSWORD", json!({ "expect": "plum" })), "matched": false);
    let search = json!({ "command_id": printed["command_id"], "grep": "plum" });
    expect!(t.call("get_command_output", search), "output": "");
    assert_has(&t.refused("edit_file", json!({ "path": ".env", "old": ":qui", "new": "" }))["error"], "0 times");
}

#[test]
fn variables_that_a_session_sets_later_are_masked() {
    let mut t = masking(Terminal::new());
    t.file("value", "fig-7730-leaf");
    let told = [
        expect!(t.run("$env:API_TOKEN = Get-Content value; $env:API_TOKEN"), "output": "[secret:API_TOKEN]"),
        expect!(t.run("$env:SMTP_PASSWORD = 'pear-5512'; $env:SMTP_PASSWORD"), "output": "[secret:SMTP_PASSWORD]"),
        expect!(t.call("read_file", json!({ "path": "value" })), "content": "[secret:API_TOKEN]"),
        t.call("open_session", json!({ "session": "b", "env": { "APP_SECRET": "lime-8823" } })),
        expect!(t.run_with("$env:APP_SECRET", json!({ "session": "b" })), "output": "[secret:APP_SECRET]"),
    ];
    assert_hidden(&t, &told, &["fig-7730-leaf", "pear-5512", "lime-8823"]);
}

#[cfg(unix)]
#[test]
fn a_secret_split_by_a_pause_a_colour_or_the_width_is_masked() {
    let mut t = masking(Terminal::with_shell("bash"));
    t.file("s", "printf '%154s' ''; printf 'plum-tr'; read -rs; printf '\\033[31mee-4471\\033[m\\n'");
    let paused = t.run("bash s");
    assert_has(&paused["tail"], "[secret:DB_PASSWORD]");
    let ended = t.call("send_input", json!({ "text": "" }));
    let told =
        [paused, ended, t.call("read_terminal", json!({})), t.call("run_command", json!({ "command": "bash s" }))];
    assert_hidden(&t, &told, &["plum-t", "-4471"]);

    t.file("vars", "export LATE_TOKEN=fig-7730-leaf");
    expect!(t.run("source vars; echo $LATE_TOKEN"), "output": "[secret:LATE_TOKEN]");
}

#[test]
fn a_placeholder_is_never_run_typed_or_written_and_a_secret_never_saved() {
    let mut t = masking(Terminal::new());
    let (before, text) = (fs::read(t.dir.join(".env")).unwrap(), "'[secret:GITHUB_TOKEN]'");
    t.run("Read-Host Token");
    for (tool, arguments) in [
        ("send_input", json!({ "text": text })),
        ("send_keys", json!({ "keys": text.chars().collect::<Vec<_>>() })),
        ("execute_command", json!({ "command": text, "session": "b" })),
        ("run_command", json!({ "command": text })),
        ("write_file", json!({ "path": ".env", "content": text })),
        ("edit_file", json!({ "path": ".env", "old": "80", "new": text })),
        ("open_session", json!({ "session": "c", "env": { "A": text } })),
        ("save_script", json!({ "name": "a", "content": text })),
    ] {
        assert_has(&t.refused(tool, arguments)["error"], "only stands for a secret");
    }
    let script = json!({ "name": "a", "content": format!("'hi'\n'{}'", token()) });
    assert_has(&t.refused("save_script", script)["error"], "line 2 holds a secret");
    assert_hidden(&t, &[], &[&token()]);
    assert_eq!(fs::read(t.dir.join(".env")).unwrap(), before);
}

#[test]
fn a_guest_who_only_views_sees_placeholders() {
    let mut t = masking(Terminal::new());
    t.run("Get-Content .env");
    let link = t.call("share_terminal", json!({ "access": "view" }));
    let mut guest = Tab::open(link["url"].as_str().unwrap(), "main", &[]).unwrap();
    guest.sees("GITHUB_TOKEN=[secret:GITHUB_TOKEN]");
    t.run(&format!("'{PASSWORD}'; 'the' + 'End'; Read-Host"));
    guest.sees("theEnd");
    let status = guest.hears("status", |status| status["running"].is_object());
    assert_has(&status["running"]["command"], "[secret:DB_PASSWORD]");
    assert_hidden(&t, &[guest.text().into(), json!(guest.messages)], &[PASSWORD, IN_URL, &token()]);
}

#[test]
fn nothing_changes_while_masking_is_off() {
    let mut t = masking(Terminal::new());
    t.config["secrets"]["mask"] = false.into();
    expect!(t.run("$env:DB_PASSWORD; '[secret:A]'"), "output": format!("{PASSWORD}\n[secret:A]"));
}
