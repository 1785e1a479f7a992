//! What holds on every system and each console, tried with pwsh.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::mpsc::RecvTimeoutError;

use super::*;

/// Starts a process that shares the shell's outputs and would last for minutes, and prints its pid.
const START_CHILD: &str = "$start = [Diagnostics.ProcessStartInfo]::new([Environment]::ProcessPath, \
    '-NoProfile -Command Start-Sleep 600'); $start.UseShellExecute = $false; \
    'pid=' + [Diagnostics.Process]::Start($start).Id + ';'";

#[test]
fn a_shell_gets_its_setting_and_input_and_its_last_output_comes_before_its_exit() {
    for backend in backends() {
        let folder = tempfile::Builder::new().prefix("a folder").tempdir().unwrap();
        fs::write(folder.path().join("here.txt"), "found").unwrap();
        let mut launch = pwsh(
            r#"[Console]::OutputEncoding = [Text.UTF8Encoding]::new(); "pid=$PID;"
            "<$env:GREETING|$(Get-Content here.txt)|$([Console]::WindowWidth)>"; "got-$(Read-Host 'Name')"; exit 259"#,
        );
        launch.cwd = folder.path().to_owned();
        set_variable(&mut launch.env, "GREETING", "grüße");
        let mut session = Session::open_on(backend, launch);
        assert_eq!(session.expect_pid(), session.pty.pid());
        assert_eq!(session.expect("<(.*)>"), "grüße|found|100");
        session.expect("Name:");
        session.send("Ada\r");
        assert_eq!(session.exit_code(), if IS_WINDOWS { 259 } else { 259 % 256 });
        assert!(session.text().contains("got-Ada"), "{:?}", session.text());
    }
}

#[test]
fn dropping_a_terminal_ends_its_tree_removes_its_scratch_and_releases_its_sink() {
    for backend in backends() {
        let scratch = private_dir().unwrap().keep();
        create_private_file(&scratch.join("note")).unwrap();
        let launch = Launch { scratch: Some(scratch.clone()), ..pwsh(&format!("{START_CHILD}; Start-Sleep 600")) };
        let mut session = Session::open_on(backend, launch);
        let tree = [session.pty.pid(), session.expect_pid()];
        assert!(tree.iter().all(|pid| session.pty.processes().contains(pid)));
        assert!(session.pty.probe(true).cpu.unwrap() > Duration::ZERO || under_wine());
        let Session { pty, events, .. } = session;
        drop(pty);
        eventually("the sink is dropped", || {
            matches!(events.recv_timeout(PATIENCE), Err(RecvTimeoutError::Disconnected))
        });
        eventually("the tree ends", || !tree.into_iter().any(os::is_alive));
        eventually("the scratch folder goes", || !scratch.exists());
    }
}

#[test]
fn the_exit_is_seen_while_a_child_still_holds_the_terminal() {
    for backend in backends() {
        let mut session = Session::open_on(backend, pwsh(&format!("{START_CHILD}; $null = Read-Host 'Go'; exit 3")));
        let child = session.expect_pid();
        session.expect("Go:");
        session.send("\r");
        assert_eq!(session.exit_code(), 3);
        drop(session);
        eventually("the child ends", || !os::is_alive(child));
    }
}

#[test]
fn ctrl_c_stops_a_command_and_a_resize_reaches_it() {
    if under_wine() {
        return eprintln!("skipped: Wine's console has neither Ctrl+C nor resizing");
    }
    for backend in backends() {
        let script = "'ready'; while ([Console]::WindowWidth -ne 77) { Start-Sleep -Milliseconds 20 }
            try { 'resized'; Start-Sleep 600 } finally { [Console]::WriteLine('stopped') }";
        let mut session = Session::open_on(backend, pwsh(script));
        session.expect("ready");
        session.pty.resize(77, 20);
        session.expect("resized");
        session.pty.interrupt();
        session.expect("stopped");
    }
}

#[test]
fn a_piped_program_has_empty_input_and_exits_though_its_child_holds_the_pipes() {
    let script = format!("[Console]::Error.Write('read ' + [Console]::In.ReadToEnd().Length); {START_CHILD}; exit 5");
    let Finished { tree, stdout, stderr, code } = run(pwsh(&script));
    assert_eq!((stderr.as_str(), code), ("read 0", 5));
    let child = stdout.trim().trim_start_matches("pid=").trim_end_matches(';').parse().unwrap();
    let stats = process_stats(&[child]);
    assert!(stats[0].name.starts_with("pwsh"), "{stats:?}");
    drop(tree);
    eventually("the child ends", || !os::is_alive(child));
}

#[test]
fn a_missing_program_or_directory_is_named() {
    let nowhere = Launch { cwd: std::env::temp_dir().join("no-such-folder"), ..pwsh("1") };
    for (launch, name) in [(launch("no-such-program", &[]), "no-such-program"), (nowhere, "no-such-folder")] {
        let in_terminal = open_pty(launch.clone(), 80, 24, Backend::default(), Box::new(drop)).err().unwrap();
        for error in [in_terminal, run_piped(launch, Box::new(drop)).err().unwrap()] {
            assert_eq!(error.kind(), io::ErrorKind::NotFound);
            assert!(error.to_string().contains(name), "{error}");
        }
    }
}

#[test]
fn a_file_that_is_no_program_is_named() {
    let file = tempfile::Builder::new().prefix("not-a-program").suffix(".exe").tempfile().unwrap().into_temp_path();
    for backend in backends() {
        let error = open_pty(launch(file.to_str().unwrap(), &[]), 80, 24, backend, Box::new(drop)).err().unwrap();
        assert!(error.to_string().contains("not-a-program"), "{error}");
    }
}

/// The test runs a second copy of itself as the server, which lasts as long as its standard input.
#[test]
fn a_killed_server_leaves_no_process_and_no_private_folder() {
    const AS_SERVER: &str = "PLATFORM_TEST_SERVER";
    if std::env::var_os(AS_SERVER).is_some() {
        let folder = private_dir().unwrap();
        let open = |backend| Session::open_on(backend, pwsh(&format!("{START_CHILD}; Start-Sleep 600")));
        let mut sessions: Vec<Session> = backends().into_iter().map(open).collect();
        let pids: Vec<u32> =
            sessions.iter_mut().flat_map(|session| [session.pty.pid(), session.expect_pid()]).collect();
        println!("started {}", serde_json::json!([pids, folder.path()]));
        return drop(io::stdin().lines().next());
    }
    let mut server = Command::new(std::env::current_exe().unwrap())
        .args(["--nocapture", "a_killed_server_leaves_no_process_and_no_private_folder"])
        .env(AS_SERVER, "1")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines().map(Result::unwrap);
    let started = lines.find_map(|line| Some(line.split_once("started ")?.1.to_owned())).unwrap();
    let (pids, folder): (Vec<u32>, PathBuf) = serde_json::from_str(&started).unwrap();
    private_dir().unwrap();
    assert!(folder.exists() && pids.iter().all(|&pid| os::is_alive(pid)));
    server.kill().unwrap();
    server.wait().unwrap();
    eventually("the trees end", || !pids.iter().any(|&pid| os::is_alive(pid)));
    // Another test's sweep may be halfway through it.
    eventually("the folder is swept", || private_dir().is_ok() && !folder.exists());
}

fn under_wine() -> bool {
    IS_WINDOWS && std::env::var_os("WINEHOMEDIR").is_some()
}
