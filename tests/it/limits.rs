//! The system's limits, and starts that differ from a terminal's.

use std::{fs, os::unix::fs::PermissionsExt, process::Stdio};

use serde_json::Value;
#[cfg(target_os = "linux")]
use serde_json::json;

use crate::harness::*;

/// Lowers both limits on open files of the running server.
#[cfg(target_os = "linux")]
fn limit_open_files(t: &mut Terminal, files: u64) {
    t.start();
    let limit = libc::rlimit { rlim_cur: files, rlim_max: files };
    // SAFETY: a plain system call, aimed at this test's own server.
    assert_eq!(unsafe { libc::prlimit(t.pid() as i32, libc::RLIMIT_NOFILE, &limit, std::ptr::null_mut()) }, 0);
}

#[cfg(target_os = "linux")]
#[test]
fn the_default_sessions_fit_in_256_files_and_keep_that_limit() {
    let mut t = Terminal::with_shell("sh");
    limit_open_files(&mut t, 256);
    for number in 0..32 {
        let session = json!({ "session": format!("s{number}"), "expect": "256" });
        expect!(t.run_with("ulimit -n; sleep 600", session), "output": "256");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn past_the_limit_on_files_a_session_is_refused_by_name_and_the_others_work() {
    let mut t = Terminal::with_shell("sh");
    limit_open_files(&mut t, 70);
    t.run("x=kept");
    let open = |t: &mut Terminal, name: &str| {
        let pending = t.begin("open_session", json!({ "session": name }));
        let (is_error, result) = t.outcome(pending);
        if is_error { Err(result) } else { Ok(()) }
    };
    let mut results = (0..30).map(|number| open(&mut t, &format!("s{number}")));
    let refusal = results.find_map(Result::err).unwrap();
    assert_has(&refusal["error"], "limit of 70 open files");
    assert_has(&t.refused("run_command", json!({ "command": "true" }))["error"], "ulimit -n");
    expect!(t.run("echo $x"), "output": "kept");
    t.call("close_session", json!({ "session": "s0" }));
    t.call("close_session", json!({ "session": "s1" }));
    eventually("there is room again", || open(&mut t, "again").is_ok());
}

#[test]
fn a_desktop_app_finds_the_shell_and_programs_of_the_login_path_and_speaks_utf8() {
    let mut t = Terminal::with_shell("sh-mine");
    let bin = t.user.join("bin");
    fs::create_dir(&bin).unwrap();
    std::os::unix::fs::symlink("/bin/sh", bin.join("sh-mine")).unwrap();
    fs::write(t.user.join(".profile"), "echo Welcome; PATH=$HOME/bin:$PATH").unwrap();
    t.env.extend(
        [("PATH", "/usr/bin:/bin:/usr/sbin:/sbin"), ("SHELL", "/bin/sh"), ("LANG", "")]
            .map(|(name, value)| (name, value.into())),
    );
    expect!(t.run("command -v sh-mine; locale charmap"), "output": format!("{}/sh-mine\nUTF-8", bin.display()));
}

#[test]
fn the_bundle_starts_after_unpacking_has_lost_its_mode() {
    let t = Terminal::new();
    let (manifest, program) = (include_str!("../../packaging/manifest.json"), t.file("a bundle/pwsh-terminal", ""));
    fs::write(&program, "#!/bin/sh\necho started \"$@\"").unwrap();
    fs::set_permissions(&program, fs::Permissions::from_mode(0o600)).unwrap();
    let manifest = manifest.replace("${__dirname}", program.parent().unwrap().to_str().unwrap());
    let config = &serde_json::from_str::<Value>(&manifest).unwrap()["server"]["mcp_config"];
    let args = config["args"].as_array().unwrap().iter().map(|arg| arg.as_str().unwrap());
    let started =
        std::process::Command::new(config["command"].as_str().unwrap()).args(args).stdin(Stdio::null()).output();
    assert_eq!(started.unwrap().stdout, b"started mcp\n");
}
