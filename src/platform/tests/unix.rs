//! Sessions, signals, floods and full queues on Unix.

use std::os::unix::fs::PermissionsExt;

use super::*;

pub fn sh(script: &str) -> Launch {
    launch("/bin/sh", &["-c", script])
}

#[test]
fn the_shell_leads_a_session_on_a_utf8_terminal() {
    let mut session = Session::open(sh("stty -a </dev/tty; echo done; read line"));
    assert!(session.expect("(?s)(.*)done").split_whitespace().any(|mode| mode == "iutf8"));
    let pid = session.pty.pid() as libc::pid_t;
    // SAFETY: a plain system call.
    assert_eq!(unsafe { libc::getsid(pid) }, pid);
}

#[test]
fn a_signal_that_the_server_ignores_ends_the_shell() {
    assert_eq!(Session::open(sh("kill -PIPE $$; exit 0")).exit_code(), 128 + libc::SIGPIPE);
}

#[test]
fn the_environment_is_exactly_the_one_given() {
    let env = Env::from([("odd.name%%".into(), "two\nlines".into())]);
    assert_eq!(run(Launch { env, ..launch("env", &[]) }).stdout, "odd.name%%=two\nlines\n");
}

#[test]
fn a_long_paste_comes_back_whole_and_in_order() {
    let paste: String = (0..200_000).map(|number| format!("{number} ")).collect();
    let mut session = Session::open(sh(&format!("stty raw -echo; echo ready; head -c {}", paste.len())));
    session.expect("ready\n");
    let (first, second) = paste.split_at(paste.len() / 2);
    session.send(first);
    session.send(second);
    assert_eq!(session.exit_code(), 0);
    assert!(session.text() == paste);
}

#[test]
fn an_interrupt_overtakes_a_full_input_queue_in_a_flood() {
    let mut session = Session::open(sh("stty -icanon -echo; exec yes"));
    // Only once `yes` runs: sh can lose a signal that comes just before its exec.
    session.expect("y\r\n");
    let paste = Bytes::from(vec![b'x'; 8 << 20]);
    session.pty.write(paste.clone()).unwrap();
    assert_eq!(session.pty.write(paste).unwrap_err().kind(), io::ErrorKind::QuotaExceeded);
    session.pty.interrupt();
    assert_eq!(session.exit_code(), 128 + libc::SIGINT);
}

#[test]
fn the_exit_is_seen_while_a_background_child_floods() {
    let mut session = Session::open(sh("trap '' HUP; yes & read line; echo last words; exit 4"));
    session.expect("y\r\n");
    session.send("\r");
    assert_eq!(session.exit_code(), 4);
    assert!(session.text().contains("last words"));
}

#[test]
fn the_terminal_modes_tell_a_password_from_a_key_by_key_program() {
    let script = "echo 1; read a; stty -echo; echo 2; read a; stty -icanon; echo 3; read a";
    let mut session = Session::open(sh(script));
    for (step, echo) in [("1", Echo::On), ("2", Echo::Hidden), ("3", Echo::Raw)] {
        session.expect(step);
        let probe = session.pty.probe(true);
        assert_eq!((probe.reading, probe.echo), (Reading::Unknown, echo));
        session.send("\r");
    }
}

#[test]
fn private_files_are_closed_to_others() {
    let folder = private_dir().unwrap();
    let file = create_private_file(&folder.path().join("token")).unwrap();
    assert_eq!(folder.path().metadata().unwrap().permissions().mode() & 0o777, 0o700);
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert!(create_private_file(&folder.path().join("token")).is_err());
}
