//! Installing into real files, in each OS's layout.

use clap::ValueEnum;
use serde_json::{Value, json};

use super::*;

const EXE: &str = r"C:\Zoë's tools\pwsh-terminal.exe";
const PACKAGE: &str = "AppData/Local/Packages/Claude_pzs8sxrjxfjjc";

fn host(os: &'static str, home: &Path) -> Host {
    Host { os, home: home.into(), variables: Default::default() }
}

fn edited(text: &str) -> String {
    edited_for(Client::Cursor, text)
}

fn edited_for(client: Client, text: &str) -> String {
    let edit = |text: &str| with_entry(text, &host("linux", Path::new("home")), client, EXE, &[]).unwrap();
    let once = edit(text);
    assert_eq!(edit(&once), once);
    once
}

fn parsed(text: &str) -> Value {
    jsonc_parser::cst::CstRootNode::parse(text.trim_start_matches('\u{feff}'), &Default::default())
        .unwrap()
        .to_serde_value()
        .unwrap()
}

#[test]
fn each_client_gets_the_entry_in_its_own_place() {
    for (os, app_data) in
        [("windows", "AppData/Roaming"), ("macos", "Library/Application Support"), ("linux", ".config")]
    {
        let home = tempfile::tempdir().unwrap();
        let places = [
            format!("{app_data}/Claude/claude_desktop_config.json"),
            ".claude.json".into(),
            format!("{app_data}/Code/User/mcp.json"),
            ".cursor/mcp.json".into(),
            ".codex/config.toml".into(),
            ".gemini/settings.json".into(),
            ".pi/agent/mcp.json".into(),
        ];
        for (&client, place) in Client::value_variants().iter().zip(places) {
            let files = install_on(&host(os, home.path()), client, Path::new(EXE), &[]).unwrap();
            assert_eq!(files, [home.path().join(place)]);
            assert!(fs::read_to_string(&files[0]).unwrap().contains("Zoë's tools"));
        }
    }
    let expected = json!({"servers": {"pwsh-terminal": {"type": "stdio", "command": "x", "args": ["mcp"]}}});
    assert_eq!(parsed(&entry(Client::Vscode, Path::new("x"), &[]).unwrap()), expected);
}

#[test]
fn variables_move_the_settings() {
    for (os, variable, client, file) in [
        ("linux", "XDG_CONFIG_HOME", Client::Vscode, "moved/Code/User/mcp.json"),
        ("windows", "APPDATA", Client::ClaudeDesktop, "moved/Claude/claude_desktop_config.json"),
        ("macos", "CLAUDE_CONFIG_DIR", Client::ClaudeCode, "moved/.claude.json"),
        ("linux", "CODEX_HOME", Client::Codex, "moved/config.toml"),
        ("linux", "GEMINI_CLI_HOME", Client::Gemini, "moved/.gemini/settings.json"),
        ("linux", "PI_CODING_AGENT_DIR", Client::Pi, "moved/mcp.json"),
    ] {
        let mut host = host(os, Path::new("home"));
        host.variables.insert(variable.into(), "moved".into());
        assert_eq!(host.settings_files(client), [Path::new(file)]);
    }
}

#[test]
fn the_store_build_gets_the_entry_and_no_new_file_hides_its_servers() {
    let home = tempfile::tempdir().unwrap();
    let packaged = home.path().join(PACKAGE).join("LocalCache/Roaming/Claude/claude_desktop_config.json");
    let usual = home.path().join("AppData/Roaming/Claude/claude_desktop_config.json");
    let install = || install_on(&host("windows", home.path()), Client::ClaudeDesktop, Path::new(EXE), &[]);
    fs::create_dir_all(home.path().join(PACKAGE)).unwrap();
    assert_eq!(install().unwrap(), [packaged.clone(), usual.clone()]);

    fs::write(&packaged, "{}").unwrap();
    fs::write(&usual, "{").unwrap();
    assert!(install().is_err());
    assert_eq!(fs::read(&packaged).unwrap(), b"{}");

    fs::remove_file(&packaged).unwrap();
    fs::write(&usual, "{}").unwrap();
    assert_eq!(install().unwrap(), [usual]);
}

#[test]
fn comments_line_ends_and_the_byte_order_mark_stay() {
    let start = "\u{feff}// mine\r\n{\r\n\t\"n\": 1.50, /* exact */\r\n\t\"mcpServers\": {\r\n\t\t\"other\": {\"command\": \"x\"},";
    let after = edited(&format!("{start} // theirs\r\n\t}},\r\n}}\r\n"));
    assert!(after.starts_with(&format!("{start} // theirs\r\n")), "{after}");
    assert!(!after.replace("\r\n", "").contains('\n'), "{after:?}");
    assert_eq!(parsed(&after)["mcpServers"][NAME]["command"], EXE);
}

#[test]
fn an_existing_entry_keeps_the_users_arguments_and_variables() {
    let after = edited(
        r#"{"mcpServers": {"pwsh-terminal": {"command": "old", "args": ["mcp", "--no-browser"], "env": {"A": "1"}}}}"#,
    );
    let expected = json!({"command": EXE, "args": ["mcp", "--no-browser"], "env": {"A": "1"}, "type": "stdio"});
    assert_eq!(parsed(&after)["mcpServers"][NAME], expected);
}

#[test]
fn a_file_with_nothing_in_it_yet_is_filled() {
    for text in [
        "",
        " \r\n",
        "\u{feff}",
        "// later",
        "{}",
        r#"{"mcpServers": null}"#,
        r#"{"mcpServers": {}, "mcpServers": {}}"#,
    ] {
        assert_eq!(parsed(&edited(text))["mcpServers"][NAME]["args"], json!(["mcp"]), "{text}");
    }
}

#[test]
fn a_broken_file_is_untouched_and_the_fault_is_named() {
    let home = tempfile::tempdir().unwrap();
    let file = home.path().join(".claude.json");
    for (text, named) in [
        (&b"{\n\"mcpServers\": "[..], "line 2"),
        (b"{\n\"a\": 1\n\"b\": 2}", "line"),
        (b"[]", "JSON object"),
        (br#"{"mcpServers": []}"#, "`mcpServers`"),
        (b"\xff\xfe{\0}\0", "UTF-8"),
    ] {
        fs::write(&file, text).unwrap();
        let error = format!(
            "{:#}",
            install_on(&host("linux", home.path()), Client::ClaudeCode, Path::new(EXE), &[]).unwrap_err()
        );
        assert!(error.contains(named) && error.contains(".claude.json"), "{error}");
        assert_eq!(fs::read(&file).unwrap(), text);
    }
}

#[test]
fn codexs_settings_stay_as_written_in_every_way_of_writing_a_table() {
    for before in [
        "",
        "# only a comment",
        "\u{feff}# mine\r\nmodel = 'm' # exact\r\n\r\n[mcp_servers.other]\r\ncommand = \"x\"\r\n",
        "[mcp_servers]\nother = { command = 'x' }\n",
        "mcp_servers = { other = { command = 'x' } }\n",
        "mcp_servers.other.command = 'x'\n\n[tui]\nnotifications = true\n",
    ] {
        let after = edited_for(Client::Codex, before);
        let settings: toml_edit::DocumentMut = after.parse().unwrap();
        assert_eq!(settings["mcp_servers"][NAME]["command"].as_str(), Some(EXE), "{after}");
        assert!(settings["mcp_servers"][NAME]["env_vars"].to_string().contains("SSH_AUTH_SOCK"));
        assert!(before.lines().all(|line| after.contains(line.trim_end_matches(" }"))), "{after}");
        assert_eq!(before.contains('\r'), !after.replace("\r\n", "").contains('\n'), "{after:?}");
    }
}

#[test]
fn codexs_entry_keeps_the_users_arguments_and_variables() {
    let before = "[mcp_servers.pwsh-terminal]\ncommand = 'old'\nargs = ['mcp', '--no-browser']\nenv_vars = ['MINE', 'DISPLAY']\n";
    let after = edited_for(Client::Codex, before);
    assert!(after.contains("args = ['mcp', '--no-browser']\nenv_vars = ['MINE', 'DISPLAY', "), "{after}");
    assert_eq!((after.matches("'DISPLAY").count(), after.matches("\"DISPLAY").count()), (1, 0));
    for broken in ["model = ", "mcp_servers = 1"] {
        assert!(codex::with_entry(broken, EXE, &[]).is_err());
    }
}

#[test]
fn gemini_passes_on_the_ssh_agent_and_pi_shows_the_tools() {
    let entry = |client, text| parsed(&edited_for(client, text))["mcpServers"][NAME].take();
    assert_eq!(entry(Client::Gemini, "")["env"], json!({ "SSH_AUTH_SOCK": "${SSH_AUTH_SOCK:-}" }));
    assert_eq!(entry(Client::Pi, "")["exposure"], "direct");
    let own = r#"{"mcpServers": {"pwsh-terminal": {"exposure": "deferred"}}}"#;
    assert_eq!(entry(Client::Pi, own)["exposure"], "deferred");
}
