//! `serve`, `install`, `doctor`, `history`, completions and help.

use std::{fs, net::TcpListener};

use serde_json::{Value, json};

use crate::harness::*;

#[test]
fn help_names_every_command_and_variable() {
    let t = Terminal::new();
    let help = t.prints(&["--help"]).into();
    for word in ["mcp", "serve", "install", "doctor", "history", "completions", "--no-browser", "PWSH_TERMINAL_HOME"] {
        assert_has(&help, word);
    }
    assert_has(&t.prints(&["install", "--help"]).into(), "claude-desktop, claude-code, vscode, cursor");
    assert_eq!(t.prints(&["--version"]).trim(), concat!("pwsh-terminal ", env!("CARGO_PKG_VERSION")));
    assert_eq!(t.command(&["instal"]).output().unwrap().status.code(), Some(2));
}

#[test]
fn powershell_completes_with_the_printed_script() {
    let mut t = Terminal::new();
    let script = t.file("complete.txt", t.prints(&["completions", "powershell"]));
    t.run(&format!("Get-Content -Raw '{}' | Invoke-Expression", script.display()));
    expect!(t.run("(TabExpansion2 'pwsh-terminal doc' 17).CompletionMatches.CompletionText"), "output": "doctor");
    for shell in ["bash", "zsh", "fish"] {
        assert_has(&t.prints(&["completions", shell]).into(), "no-browser");
    }
}

#[test]
fn with_no_command_a_pipe_gets_mcp_and_a_person_gets_serve() {
    let mut t = Terminal::new();
    t.spawn(&[]);
    let ping = t.request("ping", json!({}));
    expect!(t.reply(ping), "result": {});
    Tab::open(&Serve::start(&t, &[]).url, "main", &[]).unwrap().sees("PS ");
}

#[test]
fn serve_steps_past_a_taken_port_and_keeps_its_token() {
    let (t, taken) = (Terminal::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let port = taken.local_addr().unwrap().port();
    let token = Serve::start(&t, &["serve"]).token().to_owned();
    let serve = Serve::start(&t, &["serve", "--port", &port.to_string()]);
    assert_ne!(serve.port(), port);
    assert_eq!(serve.token(), token);
}

#[test]
fn serve_names_a_missing_shell_and_prints_no_address() {
    let printed = Terminal::new().fails(&["serve", "--shell", "pwshh"]);
    assert_has(&printed, "`pwshh` was not found; with none named");
    assert_lacks(&printed, "http://");
}

/// Every client's settings are under the scratch folder, on every OS.
fn installer() -> Terminal {
    let mut t = Terminal::new();
    let folders = [
        "USERPROFILE",
        "APPDATA",
        "LOCALAPPDATA",
        "CLAUDE_CONFIG_DIR",
        "GEMINI_CLI_HOME",
        "PI_CODING_AGENT_DIR",
        "CODEX_HOME",
    ];
    t.env.extend(folders.map(|name| (name, t.user.display().to_string())));
    t
}

#[test]
fn each_client_is_given_the_printed_entry() {
    for client in ["claude-desktop", "claude-code", "vscode", "cursor", "codex", "gemini", "pi"] {
        let t = installer();
        let entry = t.prints(&["install", client, "--print"]);
        assert!(entry.contains("args") && !t.has_stored("args"));
        let said = t.prints(&["install", client]);
        let file = said.lines().next().unwrap().strip_prefix("pwsh-terminal is in ").unwrap();
        assert!(file.starts_with(t.user.to_str().unwrap()), "{file}");
        assert_eq!(fs::read_to_string(file).unwrap().trim(), entry.trim());
    }
}

#[test]
fn install_writes_the_recommended_settings_only_where_there_are_none() {
    let mut t = installer();
    t.config = Value::Null;
    let file = t.home.join("config.yaml");
    t.prints(&["install", "pi", "--print"]);
    t.prints(&["install", "pi", "--config", "mine.yaml"]);
    assert!(!file.exists());
    assert_has(&t.prints(&["install", "codex"]).into(), "server.keep_minutes: 60");
    let written: Value = serde_yaml::from_slice(&fs::read(&file).unwrap()).unwrap();
    assert_eq!(written, json!({ "secrets": { "mask": true }, "server": { "keep_minutes": 60 } }));
    fs::write(&file, "# mine").unwrap();
    assert_lacks(&t.prints(&["install", "codex"]).into(), "Wrote");
    assert_eq!(fs::read_to_string(&file).unwrap(), "# mine");
}

#[test]
fn install_passes_its_flags_on_and_keeps_the_other_servers() {
    let t = installer();
    let file = t.user.join(".cursor/mcp.json");
    fs::create_dir(file.parent().unwrap()).unwrap();
    fs::write(&file, r#"{"mcpServers": {"other": {"command": "x"}}}"#).unwrap();
    t.prints(&["install", "cursor"]);
    t.prints(&["install", "cursor", "--shell", "bash", "--config", "mine.yaml", "--no-browser"]);
    t.prints(&["install", "cursor"]);
    let servers = serde_json::from_slice::<Value>(&fs::read(&file).unwrap()).unwrap()["mcpServers"].take();
    expect!(servers, "other": { "command": "x" });
    expect!(servers["pwsh-terminal"],
        "command": dunce::canonicalize(env!("CARGO_BIN_EXE_pwsh-terminal")).unwrap(),
        "args": ["mcp", "--config", t.dir.join("mine.yaml"), "--shell", "bash", "--no-browser"],
    );

    fs::write(&file, "{\"mcpServers\": ").unwrap();
    assert_has(&t.fails(&["install", "cursor"]), "is left as it is");
    assert_eq!(fs::read_to_string(&file).unwrap(), "{\"mcpServers\": ");
}

#[test]
fn doctor_tries_each_part_and_leaves_no_history() {
    let t = Terminal::new();
    let report = t.prints(&["doctor"]).into();
    for part in ["settings", "database", "port", "shell", "hooks", "command", "exit codes", "Ctrl+C", "sessions"] {
        assert_has(&report, &format!("ok    {part}"));
    }
    assert_eq!(t.prints(&["history"]), "");
}

#[test]
fn doctor_says_what_is_wrong_and_how_to_mend_it() {
    let mut t = Terminal::new();
    fs::write(t.home.join("commands.db"), "not a database, but long enough to be read as one").unwrap();
    let report = t.fails(&["doctor", "--shell", "pwshh"]);
    for part in ["FAIL  database", "FAIL  shell", "pwshh", "to mend it: install it", "2 of the checks failed"] {
        assert_has(&report, part);
    }
    for (key, value) in [("cwd", "no-such-folder"), ("cols", "wide")] {
        t.config["shell"][key] = value.into();
        let report = t.fails(&["doctor"]);
        assert_has(&report, "FAIL  settings");
        assert_has(&report, &format!("shell.{key}"));
    }
}

#[test]
fn history_lists_and_searches_while_a_server_runs() {
    let mut t = Terminal::new();
    t.run("'needle'\n'\u{1b}[31m'");
    t.run(&exiting(3));
    // The server's own answer waits for the last command's end to be written.
    let all = t.call("get_command_history", json!({}))["commands"].take();
    let listed = t.prints(&["history"]);
    let lines: Vec<_> =
        listed.lines().map(|line| line.split_whitespace().skip(2).collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(lines, ["ai main exit 0 'needle' ⏎ ' [31m'".to_owned(), format!("ai main exit 3 {}", exiting(3))]);

    for (args, row) in [(["NEEDLE"], 0), (["--failed"], 1), (["--limit=1"], 1)] {
        let rows: Value = serde_json::from_str(&t.prints(&[&["history", "--json"], &args[..]].concat())).unwrap();
        assert_eq!(rows, json!([all[row]]));
    }
    assert_has(&t.fails(&["history", "--limit=0"]), "at least 1");
}
