//! Hostile output, bad calls and broken surroundings: every call gets an answer, and the terminal goes on.

use serde_json::json;

use crate::harness::*;

#[track_caller]
fn assert_well(t: &mut Terminal) {
    expect!(t.run("echo well"), "output": "well", "exit_code": 0);
}

#[test]
fn bad_calls_are_refused_by_name() {
    let mut t = Terminal::new();
    let too_big = "x".repeat((8 << 20) + 1);
    for (tool, arguments, named) in [
        ("execute_command", json!({ "command": "#".repeat((1 << 20) + 1) }), "1 MiB"),
        ("execute_command", json!({}), "command"),
        ("execute_command", json!({ "command": 5 }), "command"),
        ("execute_command", json!({ "command": "a\0b" }), "NUL"),
        ("execute_command", json!({ "command": "1", "timeout": -1 }), "timeout"),
        ("execute_command", json!({ "command": "1", "timeout": 1e300 }), "timeout"),
        ("execute_command", json!({ "command": "1", "timout": 1 }), "timout"),
        ("execute_command", json!({ "command": "1", "session": "../up" }), "session"),
        ("execute_command", json!({ "command": "1", "session": "s".repeat(65) }), "64"),
        ("execute_command", json!({ "command": "1", "expect": "(" }), "expect"),
        ("execute_command", json!({ "command": "1", "if_busy": "shrug" }), "if_busy"),
        ("execute_command", json!({ "command": "1", "max_output_bytes": 0 }), "max_output_bytes"),
        ("execute_command", json!({ "command": "1", "retries": 1000 }), "retries"),
        ("run_command", json!({ "command": "#".repeat((1 << 20) + 1) }), "1 MiB"),
        ("run_command", json!({ "command": "1", "shell": "no-such-shell" }), "no-such-shell"),
        ("open_session", json!({ "session": "s", "cwd": "nowhere" }), "nowhere"),
        ("open_session", json!({ "session": "s", "env": { "A=B": "" } }), "A=B"),
        ("resize_terminal", json!({ "cols": 60000, "rows": 40 }), "cols"),
        ("get_command_output", json!({ "command_id": "../nope" }), "../nope"),
        ("send_keys", json!({ "keys": ["hyper+q"] }), "hyper+q"),
        ("send_input", json!({ "text": too_big }), "8 MiB"),
        ("write_file", json!({ "path": "big", "content": too_big }), "8 MiB"),
        ("save_script", json!({ "name": "big", "content": too_big }), "8 MiB"),
        ("wait_for", json!({ "pattern": "(a{1000}){1000}" }), "pattern"),
    ] {
        let error = &t.refused(tool, arguments)["error"];
        assert_has(error, named);
        assert!(error.as_str().unwrap().len() < 1000);
    }
    let error = &t.refused("read_file", json!({ "path": "p".repeat(1_000_000) }))["error"];
    assert!(error.as_str().unwrap().len() < 10_000);
    expect!(t.call("list_sessions", json!({})), "sessions": []);
}

#[test]
fn a_shell_that_is_killed_fails_its_command_and_is_replaced() {
    let mut t = Terminal::new();
    let running = t.begin("execute_command", json!({ "command": "Set-Content pid $PID; Start-Sleep 100" }));
    kill(t.number_in("pid"));
    expect!(t.finish(running), "status": "completed", "success": false);
    assert_well(&mut t);
}

#[cfg(unix)]
mod unix {
    use std::{fs, os::unix::fs::PermissionsExt};

    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;

    #[test]
    fn hostile_output_ends_in_a_bounded_result_and_harms_nothing() {
        let mut noise = vec![0_u8; 300_000];
        StdRng::seed_from_u64(1).fill(&mut noise[..]);
        for shell in ["pwsh", "bash"] {
            let mut t = Terminal::with_shell(shell);
            let mut tab = t.tab();
            for hostile in [
                noise.clone(),
                "x".repeat(3_000_000).into(),
                format!("\x1b]0;{}", "t".repeat(3_000_000)).into(),
                format!("\x1bP{}", "t".repeat(100_000)).into(),
                format!("e{}", "\u{301}".repeat(500_000)).into(),
                "x\x1b[65535b\x1b[99999999;99999999H\x1b[65535@\x1b[65535L\x1b[65535S".repeat(50).into(),
                "\x1b[6n\x1b[c\x1b[>c\x1b]11;?\x07".repeat(20_000).into(),
                "\x1b[?1049h\x1b[?2026h\x1b[?1003h\x1b[5;6r\x1b(0\x1b]52;c;cHduZWQ=\x07".into(),
            ] {
                t.file("hostile", hostile);
                assert!(expect!(t.run("cat hostile"), "exit_code": 0)["output"].as_str().unwrap().len() <= 8000);
                assert_well(&mut t);
            }
            t.run("echo last-$((6*7))");
            tab.sees("last-42");
            assert!(memchr::memmem::find(&tab.received, b"\x1b]52;").is_none());
        }
    }

    #[test]
    fn a_flood_is_interrupted_though_a_tab_never_reads() {
        let mut t = Terminal::with_shell("bash");
        let mut stalled = t.tab();
        t.run_with("yes a-line-of-a-flood | head -c 20000000; echo half; yes", json!({ "expect": "^half$" }));
        expect!(t.call("send_interrupt", json!({})), "state": "EXITED");
        t.run("echo caught-$((6*7))");
        stalled.sees("caught-42");
    }

    #[test]
    fn a_slow_pattern_holds_up_neither_its_answer_nor_its_session() {
        let mut t = Terminal::with_shell("bash");
        t.file("text", format!("{}\n", "ab éa bé a ".repeat(9)).repeat(20_000));
        t.run_with("cat text; echo end; sleep 500", json!({ "expect": "^end$" }));
        // Searching all of it takes many seconds.
        let slow = r"(?:[\w\s]{1,20}\b){8}\d";
        let endless = t.begin("wait_for", json!({ "pattern": slow, "timeout": 500 }));
        assert_has(
            &t.refused("wait_for", json!({ "pattern": slow, "timeout": 0.1 }))["error"],
            "not all of the output",
        );
        expect!(t.call("wait_for", json!({ "pattern": "^end$" })), "output": "end");
        t.cancel(endless);
        expect!(t.call("send_interrupt", json!({})), "state": "EXITED");
    }

    #[test]
    fn a_shell_that_cannot_start_is_an_error_and_not_a_hang() {
        let mut t = Terminal::new();
        let broken = t.file("bin/bash", "#!/bin/sh\necho cannot start; exit 9\n");
        fs::set_permissions(&broken, fs::Permissions::from_mode(0o755)).unwrap();
        t.config["shell"]["program"] = json!(broken);
        assert_has(&t.refused("execute_command", json!({ "command": "1" }))["error"], "code 9");
        assert_has(&t.call("read_terminal", json!({}))["output"], "cannot start");
    }

    #[test]
    fn a_directory_that_is_gone_gives_way_to_its_parent() {
        let mut t = Terminal::with_shell("bash");
        t.run("mkdir gone; cd gone");
        t.run("rmdir ../gone; exit");
        assert_has(&expect!(t.run("true"), "cwd": t.dir)["notice"], "is gone");
    }

    #[test]
    fn a_home_that_cannot_be_written_leaves_the_terminal_working() {
        let mut t = Terminal::with_shell("bash");
        let settings = t.config.take().to_string();
        let config = t.file("config.yaml", settings);
        t.args = vec!["--config".into(), config.display().to_string()];
        t.home = t.file("a-file", "").join("home");
        let result = expect!(t.run("echo well; false"), "output": "well");
        assert_has(&result["notice"], "cannot be written");
        expect!(t.call("get_command_output", json!({ "command_id": result["command_id"] })), "output": "well");
        t.tab().sees("well");
    }

    /// Makes the server's writes fail past this size, as on a full disk.
    #[cfg(target_os = "linux")]
    fn limit_files(t: &Terminal, bytes: libc::rlim_t) {
        let limit = libc::rlimit { rlim_cur: bytes, rlim_max: libc::RLIM_INFINITY };
        // SAFETY: the pointers are valid or null.
        assert_eq!(unsafe { libc::prlimit(t.pid() as i32, libc::RLIMIT_FSIZE, &limit, std::ptr::null_mut()) }, 0);
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_line_that_a_full_disk_has_cut_is_not_joined_to_a_later_one() {
        let mut t = Terminal::with_shell("bash");
        t.run("true");
        limit_files(&t, 1000);
        t.run("printf '%2000s\\n' first; printf 'Name: '; read name");
        let found = t.call("wait_for", json!({ "pattern": "Name" }));
        assert_eq!(found["output"].as_str().unwrap().trim_end(), "Name:");
        assert_has(&found["notice"], "may miss lines");
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn with_no_room_on_the_disk_commands_run_and_the_ai_is_told() {
        let mut t = Terminal::with_shell("bash");
        t.run("true");
        limit_files(&t, 1000);
        let result = expect!(t.run("seq 20000; (exit 3)"), "exit_code": 3);
        assert_has(&result["output"], "20000");
        assert_has(&result["notice"], "not all of the output");
        let search = json!({ "command_id": result["command_id"], "grep": "^20000$" });
        assert_has(&expect!(t.call("get_command_output", search), "output": "")["notice"], "the disk may be full");
        let page = json!({ "command_id": result["command_id"], "offset": 19_000 });
        assert_has(&t.refused("get_command_output", page)["error"], "the disk may be full");
        assert_has(&result["notice"], "commands still run");
        assert_has(&t.call("get_command_history", json!({}))["notice"], "may be missing");
        assert_has(&t.refused("execute_command", json!({ "command": "#".repeat(2000) }))["error"], "could not hand");

        limit_files(&t, libc::RLIM_INFINITY);
        assert_well(&mut t);
        expect!(t.call("get_command_history", json!({ "query": "seq" }))["commands"][0], "exit_code": 3);
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn sessions_and_tabs_leave_no_handle_thread_or_file_behind() {
        let mut t = Terminal::with_shell("bash");
        let scratch = t.file("scratch/keep", "").parent().unwrap().to_owned();
        t.env.push(("XDG_RUNTIME_DIR", scratch.display().to_string()));
        let round = |t: &mut Terminal| {
            t.run("true");
            t.tab().hears("status", |_| true);
            t.call("restart_session", json!({}));
            t.call("run_command", json!({ "command": "true" }));
            t.call("close_session", json!({}));
        };
        round(&mut t);
        let count = |folder: &std::path::Path| fs::read_dir(folder).unwrap().count();
        let [files, threads] = ["fd", "task"].map(|name| std::path::PathBuf::from(format!("/proc/{}/{name}", t.pid())));
        let before = (count(&files), count(&threads));
        (0..15).for_each(|_| round(&mut t));
        eventually("all is released", || {
            count(&files) <= before.0 && count(&threads) <= before.1 + 2 && count(&scratch) == 1
        });

        t.run("true");
        t.kill();
        eventually("the side files are gone", || count(&scratch) == 1);
    }
}

#[cfg(unix)]
#[test]
fn deleted_output_is_named_as_deleted() {
    let mut t = Terminal::new();
    let (earlier, last) = (t.run("'one'"), t.run("'two'"));
    std::fs::remove_dir_all(t.home.join("run")).unwrap();
    assert_has(&t.refused("get_command_output", json!({ "command_id": earlier["command_id"] }))["error"], "deleted");
    assert_has(&t.call("get_command_output", json!({ "command_id": last["command_id"] }))["notice"], "deleted");
    assert_well(&mut t);
}

#[cfg(unix)]
#[test]
fn a_search_says_when_a_running_commands_output_is_deleted() {
    let mut t = Terminal::new();
    let command = "'early'; 'more'; Start-Sleep 200";
    let running = t.run_with(command, json!({ "expect": "more" }));
    std::fs::remove_dir_all(t.home.join("run")).unwrap();
    let search = t.refused("wait_for", json!({ "pattern": "never", "timeout": 0 }));
    assert_has(&expect!(search, "matched": false)["error"], "deleted");
    let search = json!({ "command_id": running["command_id"], "grep": "early" });
    assert_has(&t.call("get_command_output", search)["notice"], "deleted");
}
