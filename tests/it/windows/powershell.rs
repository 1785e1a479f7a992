//! PowerShell in a ConPTY.

use serde_json::json;

use super::{left_to_windows, on_each_console};
use crate::harness::*;

/// Starts a child that starts a grandchild, which writes its id to the file `pid` and lasts for minutes.
const START_GRANDCHILD: &str = "$shell = (Get-Process -Id $PID).Path
    Start-Process -NoNewWindow cmd \"/c `\"`\"$shell`\" -NoProfile -Command `\"Set-Content pid `$PID; Start-Sleep 600`\"`\"\"";

#[test]
fn state_persists_and_exit_codes_are_never_stale() {
    for mut t in on_each_console(Terminal::new) {
        t.file("sub dir/keep", "");
        expect!(t.run("$x = 41; $env:WORD = 'grüße'; function twice($n) { 2 * $n }; cd 'sub dir'"), "output": "", "exit_code": 0);
        expect!(t.run("$x + 1; twice 4; $env:WORD"), "output": "42\n8\ngrüße", "cwd": t.dir.join("sub dir"));
        expect!(t.run("cmd /c exit 7"), "output": "", "exit_code": 7);
        expect!(t.run("$LASTEXITCODE"), "output": "7", "exit_code": 0);
        expect!(t.run("Get-Item no-such-file"), "exit_code": 1);
        expect!(t.run("cmd /c exit -1073741819"), "exit_code": -1073741819);
        expect!(t.run("Write-Host -NoNewline unfinished"), "output": "unfinished", "exit_code": 0);
    }
}

#[test]
fn text_of_many_lines_arrives_exact_and_unfinished_text_fails() {
    let short = "one\n\n\ttwo  \"€\" `$x %PATH% 日本";
    let long = format!("{short}\n{}", "long ".repeat(1000));
    for mut t in on_each_console(Terminal::new) {
        for text in [short, &long] {
            expect!(t.run(&format!("[IO.File]::WriteAllText(\"$PWD/text\", @'\n{text}\n'@)\n\n'done'")), "output": "done");
            assert_eq!(std::fs::read_to_string(t.dir.join("text")).unwrap(), text);
        }
        let result = expect!(t.run("'ran'; if ("), "exit_code": 1);
        assert_has(&result["output"], "ParserError");
        let lines: Vec<String> = (1..=120).map(|number| format!("line {number}")).collect();
        expect!(t.run_with("1..120 | % { \"line $_\" }", json!({ "max_output_bytes": 8000 })), "output": lines.join("\n"));
    }
}

#[test]
fn a_read_and_a_password_are_known_from_the_console_and_a_pause_is_not_taken_for_one() {
    const SET_MODE: &str = r#"Add-Type -Namespace Win32 -Name Api -MemberDefinition '
        [DllImport("kernel32")] public static extern IntPtr GetStdHandle(int which);
        [DllImport("kernel32")] public static extern bool SetConsoleMode(IntPtr console, int mode);'
        function Set-Mode($mode) { $null = [Win32.Api]::SetConsoleMode([Win32.Api]::GetStdHandle(-10), $mode) }"#;
    for mut t in on_each_console(Terminal::new) {
        expect!(t.run(SET_MODE), "exit_code": 0);
        for (mode, hidden) in [(7, json!(null)), (3, json!(true))] {
            let command = format!("Set-Mode {mode}; [Console]::ReadLine().Length; Set-Mode 7");
            expect!(t.run(&command), "state": "AWAITING_INPUT", "hidden_input": hidden);
            expect!(t.answer("hunter2"), "output": "7", "exit_code": 0);
        }
        expect!(t.run("Write-Host -NoNewline 'Status: '; Start-Sleep 1"), "state": "EXITED");
    }
}

/// The hooks call this only on 5.1, which leaves escape sequences off after a program has turned them off.
#[test]
fn escape_sequences_can_be_turned_back_on() {
    let command = "& (Get-Command Show-PwshTerminalPrompt).ScriptBlock.Module { Restore-VirtualTerminal }";
    expect!(Terminal::new().run(command), "output": "", "exit_code": 0);
}

#[test]
fn read_host_is_answered_and_a_password_stays_hidden() {
    for mut t in on_each_console(Terminal::new) {
        let asked = expect!(t.run("\"Hello, $(Read-Host Name)\""), "state": "AWAITING_INPUT", "hidden_input": null);
        // On a busy machine the hook's word comes well before the question is painted.
        if asked["tail"].is_null() {
            eventually("the question shows", || t.call("poll", json!({}))["tail"].to_string().contains("Name:"));
        } else {
            assert_has(&asked["tail"], "Name:");
        }
        let answered = expect!(t.call("send_input", json!({ "text": "Ada" })), "exit_code": 0);
        assert_has(&answered["output"], "Hello, Ada");
        expect!(t.run("(Read-Host Password -AsSecureString).Length"), "state": "AWAITING_INPUT", "hidden_input": true);
        let answered = expect!(t.call("send_input", json!({ "text": "swordfish" })), "exit_code": 0);
        assert_has(&answered["output"], "9");
        assert!(!t.has_stored("swordfish"));
    }
}

#[test]
fn the_shells_exit_is_seen_and_the_next_command_gets_a_new_one() {
    for mut t in on_each_console(Terminal::new) {
        t.file("sub/keep", "");
        t.run("cd sub");
        let result = expect!(t.run("'last words'; exit 9"), "state": "EXITED", "exit_code": 9);
        assert_has(&result["output"], "last words");
        let result = expect!(t.run("1 + 1"), "output": "2", "cwd": t.dir.join("sub"));
        assert!(result["notice"].is_string(), "{result}");
    }
}

#[test]
fn a_grandchild_dies_with_a_killed_server() {
    for mut t in on_each_console(Terminal::new) {
        expect!(t.run(START_GRANDCHILD), "exit_code": 0);
        let grandchild = t.number_in("pid");
        assert!(is_alive(grandchild));
        t.kill();
        eventually("the grandchild ends", || !is_alive(grandchild));
    }
}

/// Claude Desktop starts its servers so.
#[test]
fn programs_run_inside_the_terminal_though_the_client_left_out_pathext() {
    for mut t in on_each_console(Terminal::new) {
        t.env.extend(["PATHEXT", "WINDIR", "ComSpec"].map(|name| (name, String::new())));
        expect!(t.run("$said = cmd /c echo hi; \"<$said>\"; & $env:ComSpec /c exit 3"), "output": "<hi>", "exit_code": 3);
    }
}

#[test]
fn a_one_shot_keeps_its_outputs_apart_and_ends_at_its_timeout() {
    let mut t = Terminal::new();
    let result = t.call("run_command", json!({ "command": "'grüße'; [Console]::Error.Write('oops'); cmd /c exit 6" }));
    expect!(result, "stdout": "grüße\r\n", "stderr": "oops", "exit_code": 6);
    expect!(t.call("run_command", json!({ "command": "Start-Sleep 600", "timeout": 1 })), "timed_out": true);
}

#[test]
fn a_saved_script_gets_its_arguments_and_gives_its_exit_code() {
    let mut t = Terminal::new();
    t.call("save_script", json!({ "name": "greet", "content": "param($Name)\n\"Grüß $Name\"\nexit 4" }));
    expect!(t.call("run_script", json!({ "name": "greet", "args": ["A & 'B'"] })), "output": "Grüß A & 'B'", "exit_code": 4);
}

#[test]
fn ctrl_c_ends_a_command_and_a_resize_reaches_the_shell() {
    if left_to_windows("Wine's console has neither Ctrl+C nor resizing") {
        return;
    }
    for mut t in on_each_console(Terminal::new) {
        t.run_with("'begun'; Start-Sleep 600", json!({ "interactive": true, "expect": "begun" }));
        t.call("send_interrupt", json!({}));
        expect!(t.call("poll", json!({ "expect": "never" })), "exit_code": 130);
        t.call("resize_terminal", json!({ "cols": 111, "rows": 33 }));
        expect!(t.run("$Host.UI.RawUI.WindowSize.Width"), "output": "111");
    }
}

#[test]
fn a_line_longer_than_the_terminal_comes_back_whole() {
    if left_to_windows("Wine's console breaks a line where it wraps") {
        return;
    }
    for mut t in on_each_console(Terminal::new) {
        expect!(t.run("'0123456789' * 50"), "output": "0123456789".repeat(50));
    }
}
