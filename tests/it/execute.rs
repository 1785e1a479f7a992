//! One command in PowerShell: exact text in, exact output and exit code out.

use std::fs;

use serde_json::json;

use crate::harness::*;

#[test]
fn directory_variables_and_functions_persist() {
    let mut t = Terminal::new();
    t.file("sub dir/keep", "");
    expect!(t.run("$x = 41; $env:GREETING = 'hi'; function twice($n) { 2 * $n }; cd 'sub dir'"), "output": "", "exit_code": 0);
    expect!(t.run("$x + 1; twice 4; $env:GREETING"), "output": "42\n8\nhi", "state": "EXITED", "cwd": t.dir.join("sub dir"));
    expect!(t.call("poll", json!({})), "output": "", "exit_code": 0);
    t.run("using namespace System.Text\nclass Box { [int] $Size = 3 }");
    expect!(t.run("[StringBuilder]::new('a').ToString() + [Box]::new().Size"), "output": "a3");
    expect!(t.run("cd env:; $env:PWSH_TERMINAL_SESSION"), "output": "main", "cwd": t.dir.join("sub dir"));
}

#[test]
fn an_exit_code_is_the_last_statements_own() {
    let mut t = Terminal::new();
    let three = exiting(3);
    for (command, code) in [
        (three.clone(), 3),
        (three.clone(), 3),
        ("function quiet { 1 }".into(), 0),
        ("Get-Item ./missing".into(), 1),
        ("Get-Item ./missing -ErrorAction Ignore".into(), 1),
        ("class Empty {}".into(), 0),
        ("Get-Item ./missing".into(), 1),
        ("# ignore this\nfunction careful { Get-Item x -ErrorAction Ignore }".into(), 0),
        (format!("{three}; Get-Command nope -ErrorAction Ignore"), 1),
        (format!("Get-Item ., missing -ErrorAction SilentlyContinue | {three}"), 3),
        (format!("{three}; Get-Item ./missing"), 1),
        (format!("Get-Item ./missing; {three}"), 3),
        (format!("{three}; throw 'no'"), 1),
        (format!("{three} | Out-Null"), 3),
        (format!("$caught = {three}"), 3),
        (format!("{three}; 'recovered'"), 0),
        ("no-such-command".into(), 1),
        ("# only a comment".into(), 0),
        ("1/0".into(), 1),
        ("try { throw 'x' } catch { 'caught' }".into(), 0),
    ] {
        let result = t.run(&command);
        assert_eq!((&result["exit_code"], &result["success"]), (&json!(code), &json!(code == 0)), "{command}");
    }
    t.run(&exiting(7));
    expect!(t.run("\"$? $LASTEXITCODE $($LASTEXITCODE.GetType().Name)\""), "output": "False 7 Int32");
}

#[test]
#[cfg(unix)]
fn a_script_or_a_stopping_program_gives_its_code() {
    let mut t = Terminal::new();
    t.file("four.ps1", "exit 4");
    expect!(t.run("./four.ps1"), "exit_code": 4);
    expect!(t.run("Get-Command nope -ErrorAction SilentlyContinue || sh -c 'exit 6'"), "exit_code": 6);
    expect!(t.run("sh -c 'exit 5' && Get-Date"), "exit_code": 5);
    expect!(t.run("sh -c 'exit 5' || Get-Item missing"), "exit_code": 1);
    expect!(t.run("sh -c 'echo warning >&2'"), "exit_code": 0, "output": "warning");
    expect!(t.run("sh -c 'kill -9 $$'"), "exit_code": 137);
    t.run("$ErrorActionPreference = 'Stop'; $PSNativeCommandUseErrorActionPreference = $true");
    assert_lacks(&expect!(t.run("sh -c 'exit 7'; 'went on'"), "exit_code": 7)["output"], "went on");
}

#[test]
fn unfinished_text_fails_at_once_and_none_of_it_runs() {
    let mut t = Terminal::new();
    for rest in ["if ($true) {", "'no closing quote", "Get-Date |", "@'\nopen", "1 +* 2", "}"] {
        let result = expect!(t.run(&format!("New-Item ran; {rest}")), "status": "completed", "exit_code": 1);
        assert_has(&result["output"], "ParserError");
    }
    assert!(!t.dir.join("ran").exists());
    for nothing in ["", "   ", "\n"] {
        expect!(t.run(nothing), "output": "", "exit_code": 0);
    }
}

#[test]
fn text_arrives_exactly_at_any_length() {
    let mut t = Terminal::new();
    let short = "it's \"quoted\"\n\n\ttabbed $notVariable `n\n  } ) \u{1b}[A \u{3} ’ 日本 🎉\ntrailing  ";
    for body in [short.to_owned(), "plain\n\n\tblock".into(), short.repeat(2000)] {
        expect!(t.run(&format!("$text = @'\n{body}\n'@\n\n# a comment\n[IO.File]::WriteAllText(\"$PWD/out\", $text)")), "output": "");
        assert!(fs::read_to_string(t.dir.join("out")).unwrap() == body);
    }
    expect!(t.run("if ($false) {\r\n  'no'\r\n}\r\nelse {\r\n  'yes'\r\n}\r\n"), "output": "yes");
}

#[test]
fn output_is_plain_text_as_it_was_printed() {
    let mut t = Terminal::new();
    expect!(t.run("'Zoë 日本語 🎉'"), "output": "Zoë 日本語 🎉");
    expect!(t.run("'x' * 1000; 'end'"), "output": "x".repeat(1000) + "\nend");
    expect!(t.run("Write-Host -NoNewline -ForegroundColor Red partial"), "output": "partial");
    expect!(t.run("0..100 | % { [Console]::Write(\"`rcopying $_%\") }; \"`ndone\""), "output": "copying 100%\ndone");
    expect!(t.run("1..20 | % { Write-Progress Copying -PercentComplete $_; Start-Sleep -m 20 }; 'done'"), "output": "done");
    expect!(t.run("[pscustomobject]@{ Name = 'alpha'; Size = 12 }"), "output": "Name   Size\n----   ----\nalpha  12");
    let forged = "$e = [char]27; [Console]::Write(\"a`n$e]133;D;0$e\\$e]633;D;0$e\\\"); Start-Sleep -m 300; 'b'";
    expect!(t.run(&format!("{forged}; {}", exiting(2))), "output": "a\nb", "exit_code": 2);
}

#[test]
#[cfg(unix)]
fn text_is_utf8_on_any_locale() {
    let mut t = Terminal::new();
    t.env.push(("LANG", "de_DE.ISO-8859-1".into()));
    expect!(t.run("'Zoë €'"), "output": "Zoë €");
}

#[test]
fn no_change_of_the_users_breaks_the_hooks() {
    let mut t = Terminal::new();
    for change in [
        "function global:prompt { 'mine> ' }",
        "$old = $function:prompt; function prompt { Write-Host -NoNewline '(venv) '; & $old }",
        "$older = Get-Command prompt; function prompt { 'x' + (& $older) }",
        &format!("function prompt {{ {}; '> ' }}", exiting(0)),
        "function prompt { throw 'broken' }",
        "Remove-Item function:prompt",
        "Set-StrictMode -Version Latest; Remove-Variable LASTEXITCODE -Scope Global",
        "Set-PSReadLineOption -EditMode Windows",
        "Set-PSReadLineOption -EditMode Vi",
        "Get-Module | Remove-Module -Force",
        "Import-Module PSReadLine",
        "Clear-History; Clear-Host",
    ] {
        expect!(t.run(change), "status": "completed");
        let result = t.run(&format!("'one'\n\n\t'two'; {}", exiting(2)));
        assert_eq!((&result["output"], &result["exit_code"]), (&json!("one\ntwo"), &json!(2)), "after {change}");
    }
    expect!(t.run("function prompt { 'p>' }; 'a'\nprompt\n'b'"), "output": "a\np>\nb");
    expect!(t.run("[Console]::SetOut([IO.TextWriter]::Null)"), "exit_code": 0);
}

#[test]
#[cfg(unix)]
fn no_pager_opens_for_the_ai() {
    let mut t = Terminal::new();
    t.run("git init -q; 1..60 | % { git -c user.name=a -c user.email=a@example.org commit -q --allow-empty -m \"change $_\" }");
    assert_has(&expect!(t.run("git log --oneline"), "status": "completed")["output"], "change 2\n");
}

#[test]
fn a_command_that_outlasts_its_call_makes_the_shell_busy_until_it_is_interrupted() {
    let mut t = Terminal::new();
    let waiting = json!({ "expect": "started" });
    expect!(t.run_with("'started'; Start-Sleep 100", waiting), "status": "running", "output": "started", "exit_code": null);
    let busy = expect!(t.refused("execute_command", json!({ "command": "New-Item ran" })), "status": "busy");
    assert_has(&busy["error"], "Start-Sleep 100");
    expect!(t.call("send_interrupt", json!({})), "status": "interrupt_sent", "state": "EXITED", "exit_code": 130);
    expect!(t.run("Test-Path ran"), "output": "False", "exit_code": 0);
}

#[test]
#[cfg(unix)]
fn an_interrupted_program_takes_the_statements_after_it_along() {
    let mut t = Terminal::new();
    t.run_with("'warm'; Start-Sleep 100", json!({ "expect": "warm" }));
    t.call("send_interrupt", json!({}));
    for _ in 0..5 {
        t.run_with("sh -c 'echo begun; exec sleep 100'; New-Item ran", json!({ "expect": "begun" }));
        expect!(t.call("send_interrupt", json!({})), "exit_code": 130);
    }
    assert!(!t.dir.join("ran").exists());
}

#[test]
fn calls_made_together_run_in_turn() {
    let mut t = Terminal::new();
    let calls: Vec<_> = (0..12)
        .map(|n| t.begin("execute_command", json!({ "command": format!("$all += '{n} '; $all.Trim()") })))
        .collect();
    for (n, call) in calls.into_iter().enumerate() {
        expect!(t.finish(call), "output": (0..=n).map(|n| n.to_string()).collect::<Vec<_>>().join(" "));
    }
}

#[test]
fn a_cancelled_call_only_stops_waiting_and_a_queued_one_never_runs() {
    let mut t = Terminal::new();
    let command = "Set-Content started 1; while (-not (Test-Path go)) { Start-Sleep -m 20 }; 'survived'";
    let running = t.begin("execute_command", json!({ "command": command }));
    t.number_in("started");
    let queued = t.begin("execute_command", json!({ "command": "New-Item ran" }));
    t.url();
    t.cancel(queued);
    t.cancel(running);
    t.url();
    t.file("go", "");
    expect!(t.call("poll", json!({})), "output": "survived", "exit_code": 0);
    expect!(t.run("Test-Path ran"), "output": "False");
}

#[test]
fn the_owner_can_have_a_cancel_interrupt() {
    let mut t = Terminal::new();
    t.config["shell"]["interrupt_on_cancel"] = true.into();
    let running = t.begin("execute_command", json!({ "command": "Set-Content started 1; Start-Sleep 100" }));
    t.number_in("started");
    t.cancel(running);
    expect!(t.call("poll", json!({})), "exit_code": 130);
}

#[test]
fn a_shell_that_exits_is_reported_and_replaced_in_its_directory() {
    let mut t = Terminal::new();
    t.file("sub/keep", "");
    t.run("cd sub; $x = 1");
    expect!(t.run("exit 5"), "status": "completed", "exit_code": 5);
    expect!(t.call("get_terminal_status", json!({})), "alive": false);
    assert_has(&expect!(t.run("$null -eq $x"), "output": "True", "cwd": t.dir.join("sub"))["notice"], "code 5");

    t.run("$x = 1");
    expect!(t.call("restart_session", json!({})), "restarted": true);
    expect!(t.run("$null -eq $x"), "output": "True", "notice": null);
}

#[test]
fn long_output_is_reduced_and_the_rest_can_be_paged_searched_and_compared() {
    let mut t = Terminal::new();
    let result = t.run("1..5000 | % { \"row $_\" }");
    assert!(result["output"].as_str().unwrap().len() <= 8000 && result["omitted_lines"].as_u64() > Some(4000));
    let id = &result["command_id"];
    let page = t.call("get_command_output", json!({ "command_id": id, "offset": 1200, "limit": 2 }));
    expect!(page, "output": "row 1201\nrow 1202", "total_lines": 5000, "next_offset": 1202);
    expect!(t.call("get_command_output", json!({ "command_id": id })), "output": result["output"], "total_lines": 5000);
    assert_has(
        &t.call("get_command_output", json!({ "command_id": id, "grep": "^row 450$", "context": 1 }))["output"],
        "row 451",
    );
    assert_has(&t.refused("get_command_output", json!({ "command_id": id, "offset": 5000 }))["error"], "past the end");

    let (old, new) = (t.run("'a'; 'b'"), t.run("'a'; 'B2'"));
    let diff = t.call("get_command_output", json!({ "command_id": new["command_id"], "diff_with": old["command_id"] }));
    assert_has(&diff["output"], "-b\n+B2");
    let silent = t.run("$null");
    t.run("1");
    expect!(t.call("get_command_output", json!({ "command_id": silent["command_id"], "raw": true })), "output": "", "total_lines": 0);
}

#[test]
fn the_users_history_and_profile_are_never_written() {
    let mut t = Terminal::new();
    // As the first command, this opens the editor before the hooks have.
    expect!(t.run("$Host.EnterNestedPrompt()"), "state": "AWAITING_INPUT");
    t.answer("'nested-ZQX'");
    expect!(t.answer("exit"), "state": "EXITED");
    t.run("'a-mark-ZQX'");
    t.stop();
    fs::remove_dir_all(&t.home).unwrap();
    assert!(!t.has_stored("ZQX"));
}

#[test]
fn a_missing_shell_is_named_beside_the_one_that_would_be_picked() {
    let error = &Terminal::with_shell("pwshh").refused("execute_command", json!({ "command": "1" }))["error"];
    assert_has(error, "`pwshh`");
    assert_has(error, "would be used");
}
