//! What a PowerShell command's answer says of its failures: causes, warnings, and Windows PowerShell 5.1's differences.

use serde_json::json;

use crate::harness::*;

#[test]
fn an_error_gives_each_inner_cause_once() {
    let mut t = Terminal::new();
    let nested = "[Exception]::new('outer', [AggregateException]::new('middle', [Exception[]] ([Exception]::new('left', [Exception]::new('root')), [Exception]::new('right'))))";
    t.run(&format!("$nested = {nested}"));
    for command in [
        "throw $nested",
        "Write-Error -Exception $nested",
        "$ErrorActionPreference = 'Stop'; [Threading.Tasks.Task]::FromException($nested).GetAwaiter().GetResult()",
    ] {
        let result = expect!(t.run(command), "exit_code": 1);
        for cause in ["outer", "middle", "left", "right", "Caused by: root"] {
            assert_eq!(result["output"].as_str().unwrap().matches(cause).count(), 1, "{cause} in {result}");
        }
    }
    assert_lacks(&t.run("[int]::Parse('x')")["output"], "Caused by");
    let one_shot = t.call("run_command", json!({ "command": format!("throw {nested}") }));
    assert_has(&expect!(one_shot, "exit_code": 1, "stdout": "")["stderr"], "Caused by: root");
}

#[test]
fn a_part_that_fails_unhandled_is_a_warning() {
    let mut t = Terminal::new();
    let (seven, zero) = (exiting(7), exiting(0));
    t.run(&format!("function build {{ {seven} }}"));
    for (command, part) in [
        (format!("{seven}; 'done'"), "code 7"),
        (format!("{seven}\n{zero}"), "code 7"),
        ("build".into(), seven.as_str()),
        (format!("$null = 'a || b $?' | {seven}; 'done'"), "code 7"),
        ("Invoke-Expression build; 'done'".into(), "code 7"),
        (format!("1..2 | % {{ {seven} }}"), "code 7"),
        (format!("{seven} \"$(Get-Date)\"; 'done'"), seven.as_str()),
        (format!("1/0; Get-Item a; Get-Item b; 1..5 | % {{ {seven} }}; 'done'"), "and 1 more"),
        ("Get-Item absent; 'done'".into(), "absent"),
        (format!("1/0; {zero}"), "zero"),
    ] {
        assert_has(&expect!(t.run(&command), "exit_code": 0)["warning"], part);
    }
    for command in [
        "'done'".into(),
        "$Error[0]".into(),
        format!("{zero}; 'done'"),
        format!("{seven}; if ($LASTEXITCODE) {{ 'handled' }}"),
        "build\nif ($LASTEXITCODE -ne 0) { 'handled' }".into(),
        "build\n\n# It may fail.\n<# Then\n say so. #>\nif ($LASTEXITCODE) { 'handled' }".into(),
        format!("{seven}; if (-not $?) {{ 'handled' }}"),
        "try { throw 'x' } catch { }; Get-Item absent -ErrorAction SilentlyContinue; Get-Item absent 2>$null; 'done'"
            .into(),
        "build; $LASTEXITCODE = $null".into(),
    ] {
        expect!(t.run(&command), "exit_code": 0, "warning": null);
    }
    expect!(t.run(&format!("Get-Item absent; {seven}")), "exit_code": 7, "warning": null);
}

#[test]
fn a_pipeline_whose_first_program_fails_fails_after_another_failure_too() {
    let mut t = Terminal::new();
    for _ in 0..3 {
        expect!(t.run(&format!("{} | {}", exiting(5), exiting(0))), "exit_code": 1);
    }
    expect!(t.run("function defined { }"), "exit_code": 0);
}

#[test]
fn a_one_shot_has_the_warning_too() {
    let mut t = Terminal::new();
    let command = format!("{}; 'done'", exiting(7));
    assert_has(&expect!(t.call("run_command", json!({ "command": command })), "exit_code": 0)["warning"], "code 7");
    expect!(t.call("run_command", json!({ "command": "'done'" })), "warning": null);
}

/// Runs a program as 5.1 does when its stderr is redirected: each line is an error record, which clears `$?`.
fn program_of_windows_powershell() -> String {
    let program = if cfg!(windows) { "cmd /c exit $Code" } else { "sh -c \"exit $Code\"" };
    format!(
        "function push {{ [CmdletBinding()] param($Code) {program}
            $PSCmdlet.WriteError([Management.Automation.ErrorRecord]::new([Exception]::new('To origin'), 'NativeCommandError', 0, $null)) }}\n"
    )
}

#[test]
fn stderr_that_becomes_error_records_is_no_failure() {
    let mut t = Terminal::new();
    let push = program_of_windows_powershell();
    t.run(&push);
    expect!(t.run("push 0 2>&1"), "output": "To origin", "exit_code": 0, "warning": null);
    for (command, code) in [
        ("push 0 2>$null", 0),
        ("$said = push 0 2>&1 | Out-String", 0),
        ("Get-Item absent; push 0 2>&1", 0),
        ("push 3 2>&1", 3),
        ("push 0 2>&1; Get-Item absent", 1),
        ("push 0 2>&1; Get-Item absent -ErrorAction Ignore", 1),
        ("push 0 2>&1 | % { Write-Error no }; push 0 2>&1 | Get-Item", 1),
    ] {
        assert_eq!(t.run(command)["exit_code"], code, "{command}");
    }
    for code in [0, 3] {
        expect!(t.call("run_command", json!({ "command": format!("{push}push {code} 2>&1") })), "exit_code": code);
    }
}

#[cfg(unix)]
#[test]
fn a_script_that_the_policy_refuses_points_to_the_batch_file_beside_it() {
    let mut t = Terminal::new();
    t.file("npm.cmd", "");
    t.run("chmod +x npm.cmd; $env:PATH += \":$PWD\"");
    let refuse = |name| {
        format!(
            r"throw [Management.Automation.PSSecurityException] 'File C:\Program Files\nodejs\{name}.ps1 cannot be loaded.'"
        )
    };
    assert_has(&t.run(&refuse("npm"))["output"], "npm.cmd");
    assert_lacks(&t.run(&refuse("other"))["output"], ".cmd");
}

#[test]
fn the_directory_is_known_while_a_command_runs() {
    let mut t = Terminal::new();
    t.file("app/keep", "");
    t.run("$env:KEPT = 'yes'");
    expect!(t.run("cd app; Read-Host Go; cd .."), "state": "AWAITING_INPUT", "cwd": t.dir.join("app"));
    expect!(t.run_with("$env:KEPT", json!({ "if_busy": "one_shot" })), "output": "yes", "cwd": t.dir.join("app"));
    expect!(t.call("send_input", json!({ "text": "" })), "exit_code": 0, "cwd": t.dir);
}

#[test]
fn a_prompt_that_throws_from_the_start_locks_nobody_out() {
    let mut t = Terminal::new();
    expect!(t.run("function global:prompt { throw 'broken' }"), "exit_code": 0);
    expect!(t.run("'next'"), "output": "next");
    if cfg!(unix) {
        let mut t = Terminal::new();
        t.file("config/powershell/profile.ps1", "function prompt { throw 'broken' }");
        t.env.push(("XDG_CONFIG_HOME", t.dir.join("config").display().to_string()));
        t.config["shell"]["load_profile"] = true.into();
        for _ in 0..2 {
            expect!(t.run("'next'"), "output": "next");
        }
    }
}

#[cfg(unix)]
#[test]
fn a_profile_that_confirms_everything_locks_nobody_out() {
    let mut t = Terminal::new();
    t.file("config/powershell/profile.ps1", "$ConfirmPreference = 'Low'; $WhatIfPreference = $true");
    t.env.push(("XDG_CONFIG_HOME", t.dir.join("config").display().to_string()));
    t.config["shell"]["load_profile"] = true.into();
    expect!(t.run("$ConfirmPreference; $WhatIfPreference"), "output": "Low\nTrue", "notice": null);
}

#[test]
fn a_prompts_message_reaches_the_ai_and_its_drawing_does_not() {
    let mut t = Terminal::new();
    t.file("project/.vars", "");
    t.run("function prompt { if (Test-Path .vars) { Write-Host 'vars are blocked' }; '> ' }");
    let results = json!([t.run("cd project"), t.run("1")]);
    assert!(results.to_string().contains("vars are blocked"), "{results}");
    t.run("function prompt { Write-Host \"top $(Get-Random)\"; Write-Host -NoNewline drawn; '> ' }");
    t.run("1");
    expect!(t.run("1"), "output": "1", "notice": null);
}

#[test]
fn a_prompt_that_asks_can_be_answered() {
    let mut t = Terminal::new();
    t.run("function prompt { if (-not $global:said) { $global:said = Read-Host 'Update now?' }; '> ' }");
    assert_has(&t.refused("execute_command", json!({ "command": "1", "timeout": 20 }))["error"], "Update now?");
    t.call("send_input", json!({ "text": "no" }));
    expect!(t.run("$said"), "output": "no");
}

#[cfg(unix)]
#[test]
fn a_profiles_words_reach_the_ai_and_its_path_yields_to_the_sessions_in_the_background() {
    let mut t = Terminal::new();
    t.file("config/powershell/profile.ps1", "'profile speaks'; $env:PATH = \"/from/profile:$env:PATH\"");
    t.env.push(("XDG_CONFIG_HOME", t.dir.join("config").display().to_string()));
    t.config["shell"]["load_profile"] = true.into();
    assert_has(&t.run("$env:PATH = \"/from/venv:$env:PATH\"")["notice"], "profile speaks");
    let first_folder = t.run_with("\"<$($env:PATH.Split(':')[0])>\"", json!({ "background": true, "expect": "<.*>" }));
    assert_has(&first_folder["output"], "</from/venv>");
}

#[test]
fn the_shells_command_line_names_no_temporary_folder() {
    let mut t = Terminal::new();
    let line = t.run("\"$([Environment]::GetCommandLineArgs()) <$env:PWSH_TERMINAL_HOOKS>\"");
    assert_has(&line["output"], "<>");
    assert_lacks(&line["output"], "Invoke-Expression");
    assert_lacks(&line["output"], &format!("{}pwsh-terminal-", std::path::MAIN_SEPARATOR));
}
