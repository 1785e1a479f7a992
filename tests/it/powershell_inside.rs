//! A PowerShell inside another shell, and PowerShell's own remote sessions.

use std::fs;

use serde_json::{Value, json};

use crate::harness::*;

#[track_caller]
fn inside(t: &mut Terminal, command: &str) -> Value {
    t.run_with(command, json!({ "inside": true }))
}

/// `t` stands at the prompt of a PowerShell that has no hooks yet.
fn works_as_it_does_locally(t: &mut Terminal) {
    let first = expect!(inside(t, "$a = 6\n\n$a * 7"), "output": "42", "exit_code": 0);
    expect!(first["inside"], "shell": "pwsh");
    let mut tab = t.tab();
    expect!(inside(t, &format!("Set-Location '{}'; 'é 日本'", t.user.display())), "output": "é 日本", "cwd": t.user);
    for (command, code) in [("Get-Item absent", 1), ("sh -c 'exit 7'", 7), ("throw 'no'", 1), ("if (", 1), ("1", 0)] {
        expect!(inside(t, command), "exit_code": code);
    }
    assert_has(&inside(t, "sh -c 'exit 7'; 'done'")["warning"], "code 7");
    expect!(inside(t, "[pscustomobject]@{ A = 'pear' }; [pscustomobject]@{ B = 'saw' }"), "output": "A\n-\npear\n\nB\n-\nsaw");
    expect!(inside(t, &format!("'{}'.Length", "é".repeat(20_000))), "output": "20000");
    expect!(inside(t, "Write-Host -NoNewline 'Step 1? '; Start-Sleep 2; 'ok'"), "state": "EXITED", "output": "Step 1? ok");
    expect!(inside(t, "\"hi $(Read-Host Name)\""), "state": "AWAITING_INPUT");
    assert_has(&expect!(t.call("send_input", json!({ "text": "Ada" })), "exit_code": 0)["output"], "hi Ada");
    t.run_with("'begun'; Start-Sleep 100", json!({ "inside": true, "expect": "begun" }));
    t.call("send_interrupt", json!({}));
    expect!(t.call("poll", json!({ "expect": "never" })), "exit_code": 130);

    t.call("write_file", json!({ "path": "conf/a.txt", "content": "one\n\ttwo é and more", "inside": true }));
    t.call("edit_file", json!({ "path": "conf/a.txt", "old": "two é and more", "new": "three", "inside": true }));
    t.call("write_file", json!({ "path": "conf/a.txt", "content": "!", "append": true, "inside": true }));
    assert_eq!(fs::read_to_string(t.user.join("conf/a.txt")).unwrap(), "one\n\tthree!");
    assert_has(&t.refused("read_file", json!({ "path": "absent", "inside": true }))["error"], "no such file");
    t.call("save_script", json!({ "name": "greet", "content": "\"$a $args\"\nexit 4" }));
    expect!(t.call("run_script", json!({ "name": "greet", "args": ["it's"], "inside": true })), "output": "6 it's", "exit_code": 4);

    tab.press("'half");
    tab.sees("'half");
    expect!(inside(t, "'mine'"), "output": "mine");
    tab.hears("commands", |news| news["commands"][0]["command"] == "'mine'" && news["commands"][0]["running"] == false);
    tab.shows_prompt_with("'half");
    tab.press("-way'\r");
    tab.hears("commands", |news| {
        news["commands"][0]["command"] == "'half-way'" && news["commands"][0]["running"] == false
    });
    assert_lacks(&inside(t, "(Get-History).CommandLine -notmatch 'Length'")["output"], "token-");
    assert!(!tab.text().contains("token-") && !tab.text().contains("Send-Mark"), "{}", tab.text());
}

#[test]
fn pwsh_inside_bash_works_and_leaves_no_history() {
    let mut t = Terminal::with_shell("bash");
    expect!(t.run("pwsh -NoLogo -NoProfile"), "state": "AWAITING_INPUT");
    works_as_it_does_locally(&mut t);
    expect!(inside(&mut t, "exit 3"), "exit_code": 3);
    expect!(t.run("echo back"), "output": "back");
    t.stop();
    fs::remove_dir_all(&t.home).unwrap();
    assert!(!t.has_stored("token-") && !t.has_stored("$a * 7"));
}

#[test]
fn a_remote_session_works_and_the_host_goes_on_after_it() {
    let mut t = Terminal::with_shell("pwsh");
    t.run_with("$PID > pid; Start-Sleep 600", json!({ "session": "other", "timeout": 0 }));
    let pid = t.number_in("pid");
    expect!(t.run(&format!("Enter-PSHostProcess -Id {pid}")), "state": "AWAITING_INPUT");
    works_as_it_does_locally(&mut t);
    expect!(inside(&mut t, "$PID"), "output": pid.to_string());
    expect!(inside(&mut t, "Exit-PSHostProcess"), "exit_code": 0);
    expect!(t.run(&format!("$PID -ne {pid}")), "output": "True");
}
