//! Where a setting comes from, and what a wrong one does.

use std::fs;

use serde_json::{Value, json};

use crate::harness::*;

#[test]
fn a_flag_beats_the_environment_which_beats_the_file() {
    let mut t = Terminal::with_shell("from-file");
    t.env = vec![("PWSH_TERMINAL_SHELL", String::new())];
    assert_has(&t.fails(&["serve"]), "`from-file`");
    t.env = vec![("PWSH_TERMINAL_SHELL", "from-variable".into())];
    assert_has(&t.fails(&["serve"]), "`from-variable`");
    assert_has(&t.fails(&["serve", "--shell", "from-flag"]), "`from-flag`");
    assert_has(&t.fails(&["--shell", "from-flag", "serve"]), "`from-flag`");
}

#[test]
fn variables_set_the_directory_and_the_timeout() {
    let mut t = Terminal::new();
    (t.config["shell"]["cwd"], t.config["shell"]["timeout"]) = (json!(t.home), json!(600));
    t.env = vec![("PWSH_TERMINAL_CWD", t.user.display().to_string()), ("PWSH_TERMINAL_TIMEOUT", "0.2".into())];
    expect!(t.run_with("1", json!({ "timeout": 60 })), "cwd": t.user);
    // The line editor starts after the first command, which can take longer than this timeout.
    t.run_with("2", json!({ "timeout": 60 }));
    expect!(t.run("Start-Sleep 500"), "status": "running");
    t.env = vec![("PWSH_TERMINAL_TIMEOUT", "soon".into())];
    assert_has(&t.fails(&["serve"]), "PWSH_TERMINAL_TIMEOUT is `soon`");
}

#[test]
fn a_named_file_replaces_the_homes_own() {
    let t = Terminal::with_shell("from-home");
    t.file("other.yaml", "shell:\n  program: from-other\n");
    assert_has(&t.fails(&["serve", "--config", "other.yaml"]), "`from-other`");
    assert_has(&t.fails(&["serve", "--config", "missing.yaml"]), "missing.yaml");
}

#[test]
fn the_home_is_found_by_the_earlier_variable_and_else_under_the_users() {
    let t = Terminal::with_shell("from-earlier");
    let usual = t.user.join(".powershell-terminal");
    fs::create_dir(&usual).and_then(|()| fs::write(usual.join("config.yaml"), "shell: {program: from-usual}")).unwrap();
    for (earlier, expected) in [(t.home.as_path(), "`from-earlier`"), ("".as_ref(), "`from-usual`")] {
        let mut command = t.command(&["serve"]);
        command.env_remove("PWSH_TERMINAL_HOME").env("POWERSHELL_TERMINAL_HOME", earlier).env("USERPROFILE", &t.user);
        assert_has(&String::from_utf8(command.output().unwrap().stderr).unwrap().into(), expected);
    }
}

#[test]
fn a_wrong_value_reaches_the_person_and_the_ai_with_its_key_and_line() {
    let mut t = Terminal::new();
    t.config = Value::Null;
    fs::write(t.home.join("config.yaml"), "\u{feff}server:\r\n  port: eighty\r\n").unwrap();
    for message in [t.fails(&["serve"]), t.refused("execute_command", json!({ "command": "1" }))["error"].take()] {
        ["config.yaml", "server.port", "line 2"].iter().for_each(|part| assert_has(&message, part));
    }
}

#[test]
fn an_unknown_key_is_mentioned_once_and_the_rest_applies() {
    let mut t = Terminal::new();
    (t.config["shell"]["colls"], t.config["shell"]["cols"]) = (json!(1), json!(123));
    assert_has(&expect!(t.run("[Console]::WindowWidth"), "output": "123")["notice"], "`shell.colls`");
    expect!(t.run("1"), "notice": null);
}

#[cfg(unix)]
#[test]
fn one_tab_opens_with_the_first_shell_unless_a_flag_forbids_it() {
    let mut t = Terminal::new();
    t.config["server"]["auto_open_browser"] = true.into();
    t.env = vec![("BROWSER", r#"sh -c 'echo "$0" >> opened'"#.into())];
    Tab::open(&Serve::start(&t, &["serve", "--no-browser"]).url, "main", &[]).unwrap().sees("PS ");
    t.run("1");
    t.run_with("2", json!({ "session": "other" }));
    let (url, opened) = (t.url(), t.dir.join("opened"));
    eventually("a tab has opened", || opened.metadata().is_ok_and(|file| file.len() > 0));
    assert_eq!(fs::read_to_string(opened).unwrap().trim(), url);
}

#[test]
#[cfg(unix)]
fn the_shells_name_is_read_in_any_letter_case() {
    expect!(Terminal::with_shell("BASH").run("echo ${BASH_VERSION:+bash}"), "output": "bash");
}
