//! What only Linux can do: hold on to detached processes, and see that a program waits for input.

use std::fs;

use super::unix::sh;
use super::*;

/// Enough looks to catch a verdict that flickers.
const LOOKS: usize = 20;

/// Runs `command` as pwsh's child, as the product does.
fn under_pwsh(command: &str) -> Session {
    Session::open(pwsh(&format!("{command}; exit")))
}

impl Session {
    fn look(&mut self) -> Probe {
        while let Ok(event) = self.events.try_recv() {
            assert_eq!(self.take(event), None, "exited after {:?}", self.text());
        }
        self.pty.probe(false)
    }

    #[track_caller]
    fn comes_to(&mut self, reading: Reading) -> Echo {
        eventually(&format!("{reading:?}"), || self.look().reading == reading);
        self.look().echo
    }

    #[track_caller]
    fn never_reads(&mut self) {
        for _ in 0..LOOKS {
            assert_ne!(self.look().reading, Reading::Yes, "after {:?}", self.text());
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

#[test]
fn a_detached_child_that_ignores_signals_ends_with_the_terminal_and_leaves_no_zombie() {
    let detach = r#"(env -i nohup setsid sh -c 'trap "" TERM; echo "pid=$$;" >&3; exec sleep 600' 3>&1 >/dev/null &)"#;
    let mut session = Session::open(sh(&format!("trap '' HUP; {detach}; read line")));
    let child = session.expect_pid();
    let status = fs::read_to_string(format!("/proc/{}/status", session.pty.pid())).unwrap();
    let reaper = status.lines().find_map(|line| line.strip_prefix("PPid:")).unwrap().trim().parse().unwrap();
    session.send("\r");
    assert_eq!(session.exit_code(), 0);
    assert!(session.pty.processes().contains(&child));
    drop(session);
    eventually("the child and the reaper end", || !os::is_alive(child) && !os::is_alive(reaper));
}

#[test]
fn a_program_inherits_no_descriptor_and_no_signal_state() {
    // SAFETY: a plain system call. The copy stays open across an exec.
    let _inheritable = unsafe { <fs::File as std::os::fd::FromRawFd>::from_raw_fd(libc::dup(2)) };
    assert_eq!(run(sh("ls /proc/$$/fd; exit")).stdout, "0\n1\n2\n");
    let masks = run(launch("grep", &["-E", "^Sig(Blk|Ign)", "/proc/self/status"])).stdout;
    // Signals 32 and 33 are the C library's own: it ignores them as it spawns, and lets nobody reset them.
    let ours = |line: &str| u64::from_str_radix(line.split_once('\t').unwrap().1, 16).unwrap() & !(0b11 << 31);
    assert_eq!(masks.lines().map(ours).collect::<Vec<_>>(), [0, 0]);
}

#[test]
fn the_shell_ends_with_a_reaper_that_is_killed() {
    let mut session = Session::open(sh(r#"echo "pid=$PPID;"; read line"#));
    let reaper = session.expect_pid();
    // SAFETY: a plain system call, aimed at this test's own process.
    unsafe { libc::kill(reaper as libc::pid_t, libc::SIGKILL) };
    assert_eq!(session.exit_code(), 128 + libc::SIGKILL);
}

/// The test runs a second name of itself, which removes that name before it starts a program.
#[test]
fn programs_start_after_the_executable_is_removed() {
    const AS_SERVER: &str = "PLATFORM_TEST_REMOVED";
    let executable = std::env::current_exe().unwrap();
    if std::env::var_os(AS_SERVER).is_some() {
        fs::remove_file(executable).unwrap();
        return print!("{}", run(sh("echo still $((1 + 1))")).stdout);
    }
    let folder = tempfile::tempdir_in(executable.parent().unwrap()).unwrap();
    let link = folder.path().join("server");
    fs::hard_link(&executable, &link).unwrap();
    let mut server = std::process::Command::new(link);
    server.args(["--nocapture", "programs_start_after_the_executable_is_removed"]).env(AS_SERVER, "1");
    assert!(String::from_utf8(server.output().unwrap().stdout).unwrap().contains("still 2"));
}

#[test]
fn read_host_reads_and_start_sleep_does_not() {
    let mut session = under_pwsh("$null = Read-Host 'Name'; 'sleeping'; Start-Sleep 600");
    session.expect("Name:");
    session.comes_to(Reading::Yes);
    session.send("Ada\r");
    session.expect("sleeping");
    session.never_reads();
}

#[test]
fn each_way_to_wait_for_the_terminal_is_seen() {
    for (wait, echo) in [
        ("input()", Echo::On),
        ("getpass.getpass()", Echo::Hidden),
        ("curses.wrapper(lambda screen: screen.getch())", Echo::Raw),
        ("os.readv(0, [bytearray(1)])", Echo::On),
        ("select.select([os.dup2(0, 77)], [], [])", Echo::On),
        ("p = select.poll(); p.register(0, select.POLLIN); p.poll()", Echo::On),
        ("p = select.epoll(); p.register(0, select.EPOLLIN); p.poll()", Echo::On),
        ("p = select.epoll(); p.register(0, select.EPOLLIN); select.select([p], [], [])", Echo::On),
        ("pair = socket.socketpair(); select.select([0, pair[0]], [], [])", Echo::On),
    ] {
        let script = format!("import curses, getpass, os, select, socket; {wait}");
        assert_eq!(Session::open(launch("python3", &["-c", &script])).comes_to(Reading::Yes), echo, "{wait}");
    }
}

#[test]
fn a_repl_reads_except_while_it_works() {
    for (repl, prompt, work) in [
        ("python3 -i", ">>> ", "import time; print(6 * 7); time.sleep(600)\r"),
        ("node", "> ", "console.log(6 * 7); for (;;);\r"),
        ("bash --norc", "[$#] ", "echo $((6 * 7)); sleep 600\r"),
    ] {
        let mut session = under_pwsh(repl);
        session.expect(prompt);
        session.comes_to(Reading::Yes);
        session.send(work);
        session.expect("42");
        session.never_reads();
    }
}

#[test]
fn pipes_timers_servers_and_background_jobs_are_not_reading() {
    for script in [
        "echo ready; sleep 600 | cat",
        r#"node -e 'process.stdin.isTTY; console.log("ready"); setTimeout(() => {}, 6e5)'"#,
        r#"node -e 'require("net").createServer().listen(0, "127.0.0.1", () => console.log("ready"))'"#,
        r#"set -m; python3 -c 'import select; print("ready"); select.select([0], [], [])' & sleep 600"#,
    ] {
        let mut session = Session::open(sh(script));
        session.expect("ready");
        session.never_reads();
        session.comes_to(Reading::No);
    }
}

#[test]
fn a_listener_beside_a_busy_sibling_is_not_waiting() {
    // The sibling announces itself, since one that is still being loaded may be blocked.
    let mut session = Session::open(sh(r#"sh -c 'echo "pid=$$;"; while :; do :; done' & head -n 1; exit"#));
    let sibling = session.expect_pid();
    session.never_reads();
    // SAFETY: a plain system call, aimed at this test's own process.
    unsafe { libc::kill(sibling as libc::pid_t, libc::SIGKILL) };
    session.comes_to(Reading::Yes);
}

#[test]
fn a_program_is_not_waiting_until_it_has_taken_all_our_input() {
    let mut session = Session::open(sh("stty -echo; echo ready; while read line; do [ $line = z ] && sleep 600; done"));
    session.expect("ready");
    session.comes_to(Reading::Yes);
    session.send(&format!("{}z\r", "a\r".repeat(20_000)));
    session.never_reads();
}

#[test]
fn a_relay_to_the_network_or_another_terminal_is_unknown() {
    for relay in [
        "server = socket.create_server(('127.0.0.1', 0)); print('ready'); select.select([0, server], [], [])",
        "pty.spawn(['sh', '-c', 'echo ready; sleep 600'])",
        "pair = socket.socketpair(); tty.setraw(0); print('ready'); os.read(0, 1)",
    ] {
        let script = format!("import os, pty, select, socket, tty; {relay}");
        let mut session = Session::open(launch("python3", &["-c", &script]));
        session.expect("ready");
        session.comes_to(Reading::Unknown);
        session.never_reads();
    }
}
