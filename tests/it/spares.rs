//! A shell that was started ahead is used, and cannot be told from a fresh one.

use std::{fs, path::PathBuf};

use serde_json::{Value, json};

use crate::harness::*;

/// Prints a digest of all that a command can see of how its shell began.
const DESCRIBE: &str = "$seen = \"$? <$LASTEXITCODE> $($Error.Count) $(@(Get-History).Count) $((Get-Module).Name) $PWD \
    $([Environment]::CurrentDirectory) $FormatEnumerationLimit $(((Get-Variable).Name | Sort-Object) -join ' ')\"
    Set-Content $env:REPORT $seen, (Get-ChildItem function: | Sort-Object Name).Name.Length
    Get-ChildItem env: -Exclude PWSH_TERMINAL_SESSION | Sort-Object Name | % { \"$($_.Name)=$($_.Value)\" } | Add-Content $env:REPORT";

fn terminal() -> Terminal {
    let mut t = Terminal::new();
    let side_files = t.user.join("side");
    fs::create_dir(&side_files).unwrap();
    t.env.extend(["XDG_RUNTIME_DIR", "TMP"].map(|name| (name, side_files.display().to_string())));
    t.env.extend([("REPORT", t.user.join("report").display().to_string()), ("DROPPED", "1".into())]);
    t.file("sub [dir]/keep", "");
    t
}

/// The side files' folders of the shells that wait as spares.
fn ready_spares(t: &Terminal) -> Vec<PathBuf> {
    let folders = fs::read_dir(t.user.join("side")).unwrap().map(|entry| entry.unwrap().path());
    folders.filter(|folder| folder.join("ready").exists()).collect()
}

fn await_spare(t: &Terminal) -> PathBuf {
    eventually("a spare is ready", || !ready_spares(t).is_empty());
    ready_spares(t).remove(0)
}

/// Runs `describe` in a fresh shell and then in a spare, and compares what they report.
fn assert_alike(t: &mut Terminal, mut describe: impl FnMut(&mut Terminal) -> Value) {
    let mut report = |t: &mut Terminal| {
        expect!(describe(t), "exit_code": 0);
        fs::read_to_string(t.user.join("report")).unwrap()
    };
    assert_eq!(ready_spares(t), [] as [PathBuf; 0]);
    let fresh = report(t);
    let spare = await_spare(t);
    assert_eq!(report(t), fresh);
    assert!(!spare.join("ready").exists(), "the spare was not used");
}

#[test]
fn a_later_one_shot_is_like_the_first() {
    let mut t = terminal();
    let folder = t.dir.join("sub [dir]");
    assert_alike(&mut t, |t| t.call("run_command", json!({ "command": DESCRIBE, "working_directory": folder })));
    await_spare(&t);
    let result = t.call("run_command", json!({ "command": format!("'é'; Write-Error no; {}", exiting(4)) }));
    assert_has(&expect!(result, "exit_code": 4)["stderr"], "no");
    assert_eq!(result["stdout"].as_str().unwrap().trim_end(), "é");
    await_spare(&t);
    assert_has(&t.refused("run_command", json!({ "command": "1", "working_directory": "absent" }))["error"], "absent");
}

#[test]
fn a_later_background_command_has_the_sessions_directory_and_environment() {
    let mut t = terminal();
    t.run("cd -LiteralPath 'sub [dir]'; $env:PATH = \"$PWD$([IO.Path]::PathSeparator)$env:PATH\"; $env:ADDED = 'a=é'; $env:DROPPED = $null");
    assert_alike(&mut t, |t| {
        let started = t.run_with(DESCRIBE, json!({ "background": true }));
        let ended = t.call("poll", json!({ "session": started["session"], "expect": "never" }));
        let name = t.run_with("$env:PWSH_TERMINAL_SESSION", json!({ "session": started["session"] }));
        expect!(name, "output": started["session"], "cwd": t.dir.join("sub [dir]"));
        ended
    });
}

#[test]
fn a_later_session_is_like_the_first_on_the_screen_too() {
    let mut t = terminal();
    let mut names = ["one", "two"].into_iter();
    assert_alike(&mut t, |t| t.run_with(DESCRIBE, json!({ "session": names.next() })));
    let [one, two] = ["one", "two"].map(|name| {
        expect!(t.run_with("6 * 7", json!({ "session": name })), "output": "42", "notice": null);
        let screen = t.call("read_terminal", json!({ "session": name })).to_string();
        screen[..screen.find("6 * 7").unwrap()].split_once("PS ").unwrap().1.to_owned()
    });
    assert_eq!(one, two);
}

#[test]
fn a_variable_that_is_read_at_start_gets_a_fresh_shell() {
    let mut t = terminal();
    t.run_with("1", json!({ "session": "first" }));
    let spare = await_spare(&t);
    t.call("open_session", json!({ "session": "other", "env": { "PSModulePath": "elsewhere" } }));
    let paths = t.run_with("$env:PSModulePath", json!({ "session": "other" }));
    assert_has(&paths["output"], "elsewhere");
    assert_has(&paths["output"], "Modules");
    assert!(spare.join("ready").exists());
}

#[cfg(unix)]
#[test]
fn programs_find_the_true_directory_in_pwd() {
    let mut t = terminal();
    t.env.push(("PWD", t.dir.display().to_string()));
    for folder in [t.dir.join("sub [dir]"), t.dir.clone(), t.dir.join("sub [dir]")] {
        let result = t.call("run_command", json!({ "command": "printenv PWD", "working_directory": folder }));
        expect!(result, "stdout": format!("{}\n", folder.display()));
        await_spare(&t);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_spare_that_was_killed_is_not_used() {
    let mut t = terminal();
    t.call("run_command", json!({ "command": "1" }));
    let hooks = await_spare(&t).join("hooks").display().to_string();
    let pids = fs::read_dir("/proc").unwrap().filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    let file = |pid: &u32, name| fs::read_to_string(format!("/proc/{pid}/{name}")).unwrap_or_default();
    let mut ours = pids.filter(|pid| file(pid, "environ").contains(&hooks));
    let spare = ours.find(|pid| file(pid, "comm").starts_with("pwsh\n")).unwrap();
    kill(spare);
    eventually("it is reaped", || file(&spare, "stat").is_empty());
    // No event tells that the server has heard of the end. A shell's start is far slower than that news.
    t.run("1");
    expect!(t.call("run_command", json!({ "command": "6 * 7" })), "exit_code": 0, "stdout": "42\n");
}

#[test]
fn an_unused_spare_ends() {
    let mut t = terminal();
    t.config["shell"]["spare_seconds"] = 3.into();
    // Not waited for: on a slow machine, the spare could come and go before the answer.
    t.begin("run_command", json!({ "command": "1" }));
    let has_spare =
        || fs::read_dir(t.user.join("side")).unwrap().any(|folder| folder.unwrap().path().join("spare").exists());
    eventually("a spare starts", has_spare);
    eventually("the spare ends", || !has_spare());
}

#[test]
fn main_alone_and_a_setting_of_zero_start_no_spare() {
    let (mut only_main, mut off, mut on) = (terminal(), terminal(), terminal());
    only_main.run("1");
    off.config["shell"]["spare_seconds"] = 0.into();
    for t in [&mut off, &mut on] {
        t.call("run_command", json!({ "command": "1" }));
    }
    // By now the other two would have started theirs.
    await_spare(&on);
    for t in [only_main, off] {
        assert!(
            fs::read_dir(t.user.join("side")).unwrap().all(|folder| !folder.unwrap().path().join("spare").exists())
        );
    }
}
