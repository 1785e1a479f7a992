//! The hooks where PowerShell is older or locked down.

use std::{fs, path::PathBuf, process::Command};

use crate::harness::*;

/// What the scripts hold that Windows PowerShell 5.1 lacks, a line each.
fn find_newer(scripts: &[PathBuf]) -> Vec<String> {
    let finder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/compatibility/find-newer.ps1");
    let run = Command::new("pwsh").args(["-NoProfile", "-File", finder]).args(scripts).output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    String::from_utf8_lossy(&run.stdout).lines().map(Into::into).collect()
}

#[test]
fn the_hooks_hold_nothing_that_windows_powershell_lacks() {
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/shell/dialects/powershell")).unwrap();
    let scripts: Vec<PathBuf> =
        folder.map(|entry| entry.unwrap().path()).filter(|path| path.extension() == Some("ps1".as_ref())).collect();
    assert!(scripts.iter().any(|path| path.ends_with("hooks.ps1")));
    assert_eq!(find_newer(&scripts), [""; 0]);
}

#[test]
fn each_kind_of_newer_syntax_would_be_found() {
    let newer = [
        "a && b",
        "$a ? 1 : 2",
        "$a ??= 1",
        "${a}?.Length",
        "a &",
        "\"`e[0m\"",
        "1u",
        "$IsWindows",
        "Get-Error",
        "1 | % -Parallel { }",
        "Join-Path a b c",
        "Set-Content a -Encoding utf8NoBOM",
        "[Environment]::ProcessPath",
        "[semver] '1.0.0'",
        "function f { clean { } }",
        "# grüße",
    ];
    let t = Terminal::new();
    let found = find_newer(&[t.file("newer.ps1", newer.join("\n"))]);
    for (index, line) in newer.iter().enumerate() {
        let place = format!("newer.ps1:{}:", index + 1);
        assert!(found.iter().any(|finding| finding.starts_with(&place)), "{line} is not in {found:?}");
    }
}

/// The profile turns the mode on. On Windows it lies in the real Documents folder, which a test must not write.
#[cfg(unix)]
mod constrained_language {
    use std::os::unix::fs::PermissionsExt;

    use serde_json::json;

    use super::*;

    fn constrained() -> Terminal {
        let mut t = Terminal::with_shell("pwsh");
        let profile = "$ExecutionContext.SessionState.LanguageMode = 'ConstrainedLanguage'";
        t.file("config/powershell/profile.ps1", profile);
        t.env.push(("XDG_CONFIG_HOME", t.dir.join("config").display().to_string()));
        t.config["shell"]["load_profile"] = true.into();
        t
    }

    #[test]
    fn commands_run_with_their_exit_codes_and_the_first_says_what_is_lost() {
        let mut t = constrained();
        let first = expect!(t.run("$ExecutionContext.SessionState.LanguageMode"), "output": "ConstrainedLanguage");
        assert_has(&first["notice"], "constrained language");
        expect!(t.run("$text = @'\na\n\n\tü\n'@\ncd config"), "cwd": t.dir.join("config"), "notice": null);
        expect!(t.run("$text -replace \"`t\", '>'"), "output": "a\n\n>ü", "exit_code": 0);
        for (command, code) in [
            (exiting(7), 7),
            ("# nothing".into(), 0),
            ("Get-Item no-such-file".into(), 1),
            (format!("{}; Get-Item no-such-file", exiting(7)), 1),
            (format!("Get-Item no-such-file; {}", exiting(6)), 6),
            (format!("{}; throw 'no'", exiting(5)), 1),
            ("[IO.File]::Exists('x')".into(), 1),
            ("function defined { }".into(), 0),
        ] {
            expect!(t.run(&command), "exit_code": code);
        }
        expect!(t.run("$LASTEXITCODE"), "output": "5");
        for unparsable in ["New-Item ran; if (", "}; New-Item ran; {"] {
            assert_has(&expect!(t.run(unparsable), "exit_code": 1)["output"], "ParserError");
        }
        assert!(!t.dir.join("config/ran").exists());
        expect!(t.run("exit 3"), "exit_code": 3);
    }

    #[test]
    fn input_ctrl_c_and_the_person_are_served() {
        let mut t = constrained();
        t.run_with("'begun'; Start-Sleep 600", json!({ "interactive": true, "expect": "begun" }));
        t.call("send_interrupt", json!({}));
        expect!(t.call("poll", json!({ "expect": "never" })), "exit_code": 130);

        let mut tab = t.tab();
        tab.press(&format!("{}\r", exiting(4)));
        tab.hears("commands", |news| {
            news["commands"][0]["source"] == "person" && news["commands"][0]["running"] == false
        });
        expect!(t.run("1"), "output": "1", "person_commands": [{ "command": exiting(4), "exit_code": 4 }]);

        // Last, since the person's keys go nowhere just after a hidden prompt that the AI has answered.
        expect!(t.run("(Read-Host Secret -AsSecureString).Length"), "state": "AWAITING_INPUT", "hidden_input": true);
        assert_has(&expect!(t.call("send_input", json!({ "text": "swordfish" })), "exit_code": 0)["output"], "9");
    }

    #[test]
    fn no_setting_of_the_session_makes_a_command_hang() {
        let mut t = constrained();
        for change in [
            "function prompt { 'mine> ' }",
            "Import-Module PSReadLine -Force",
            "Remove-Module PSReadLine",
            "Set-StrictMode -Version Latest; $ErrorActionPreference = 'Stop'; $InformationPreference = 'Ignore'",
            "Remove-Variable * -ErrorAction Ignore",
            "$WhatIfPreference = $true; $ConfirmPreference = 'Low'",
        ] {
            expect!(t.run(change), "state": "EXITED");
            expect!(t.run("'next'"), "output": "next", "exit_code": 0);
        }
    }

    #[test]
    fn a_one_shot_gives_its_output_and_exit_code() {
        let mut t = Terminal::new();
        let mode = t.file("mode.pssc", "@{ SchemaVersion = '2.0.0.0'; LanguageMode = 'ConstrainedLanguage' }");
        let shell =
            t.file("pwsh-locked", format!("#!/bin/sh\nexec pwsh -ConfigurationFile '{}' \"$@\"", mode.display()));
        fs::set_permissions(&shell, fs::Permissions::from_mode(0o755)).unwrap();
        let command = format!("\"$($ExecutionContext.SessionState.LanguageMode)\"; {}", exiting(6));
        let result = t.call("run_command", json!({ "command": command, "shell": shell }));
        expect!(result, "stdout": "ConstrainedLanguage\n", "exit_code": 6);
    }
}
