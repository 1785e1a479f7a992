//! `doctor --report`.

use std::{fs, os::unix::fs::PermissionsExt};

use serde_json::Value;

use crate::harness::*;

#[test]
fn a_report_has_results_and_versions_and_nothing_of_the_users() {
    let mut t = Terminal::new();
    t.config["shell"]["load_profile"] = true.into();
    fs::write(t.user.join(".bashrc"), "echo from-my-profile").unwrap();
    t.env.extend(
        [("USER", "grace"), ("PS1", "my-own-prompt"), ("API_KEY", "my-secret")]
            .map(|(name, value)| (name, value.into())),
    );
    // The shell's wrapper stands for anything that prints the user's name.
    let shell = t.file("bin/bash", "#!/bin/sh\ncase $1 in --rcfile) echo \"$USER in $0\" ;; esac\nexec bash \"$@\"");
    fs::set_permissions(&shell, fs::Permissions::from_mode(0o755)).unwrap();
    let printed = t.prints(&["doctor", "--report", "report.json", "--shell", shell.to_str().unwrap()]);
    assert!(printed.contains("ok    output_is_exact"), "{printed}");

    let text = fs::read_to_string(t.dir.join("report.json")).unwrap();
    for personal in ["from-my-profile", "my-own-prompt", "my-secret", "grace", t.dir.to_str().unwrap()] {
        assert!(!text.contains(personal), "{personal}");
    }
    assert!(text.contains("xxxxx in xxx") && text.contains("row 200"));
    let run = &serde_json::from_str::<Value>(&text).unwrap()["runs"][0];
    assert_has(&run["shell_version"], "-release");
    assert!(run["cases"].as_array().unwrap().iter().all(|case| case["error"].is_null()));
}

#[test]
fn a_shell_that_does_not_start_is_reported_and_fails_the_command() {
    let t = Terminal::new();
    let shell = t.file("bin/zsh", "#!/bin/sh\necho no such luck; exit 9");
    fs::set_permissions(&shell, fs::Permissions::from_mode(0o755)).unwrap();
    let shell = shell.to_str().unwrap();
    assert_has(&t.fails(&["doctor", "--report", "report.json", "--shell", shell]), "FAIL  the_shell_starts");
    assert!(fs::read_to_string(t.dir.join("report.json")).unwrap().contains("no such luck"));
    assert_has(
        &t.fails(&["doctor", "--report", "no/folder.json", "--shell", shell]),
        "no/folder.json cannot be written",
    );
}
