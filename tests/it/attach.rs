//! `attach`, in a real terminal whose screen an emulator keeps.

use std::{
    io::{Read, Write},
    sync::mpsc::{self, Receiver},
};

use alacritty_terminal::{
    Term,
    event::VoidListener,
    grid::Dimensions,
    index::{Column, Point},
    term::{TermMode, test::TermSize},
    vte::ansi::Processor,
};
use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use serde_json::json;

use crate::harness::*;

struct Attached {
    child: Box<dyn Child + Send + Sync>,
    pty: Box<dyn MasterPty + Send>,
    keys: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    screen: Term<VoidListener>,
    parser: Processor,
    settings_before: String,
}

fn size(cols: u16, rows: u16) -> PtySize {
    PtySize { cols, rows, ..PtySize::default() }
}

impl Attached {
    fn start(t: &Terminal, args: &[&str], cols: u16) -> Self {
        let pair = native_pty_system().openpty(size(cols, 24)).unwrap();
        let settings_before = format!("{:?}", pair.master.get_termios().unwrap());
        let mut command = CommandBuilder::new(env!("CARGO_BIN_EXE_pwsh-terminal"));
        command.arg("attach");
        command.args(args);
        command.cwd(&t.dir);
        command.env("PWSH_TERMINAL_HOME", &t.home);
        let child = pair.slave.spawn_command(command).unwrap();
        let (mut reader, (sender, output)) = (pair.master.try_clone_reader().unwrap(), mpsc::channel());
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = reader.read(&mut buffer)
                && sender.send(buffer[..length].to_vec()).is_ok()
            {}
        });
        let screen = Term::new(Default::default(), &TermSize::new(cols.into(), 24), VoidListener);
        let keys = pair.master.take_writer().unwrap();
        Self { child, pty: pair.master, keys, output, screen, parser: Processor::new(), settings_before }
    }

    /// The scrollback and the screen.
    fn text(&self) -> String {
        let end = Point::new(self.screen.bottommost_line(), self.screen.last_column());
        self.screen.bounds_to_string(Point::new(self.screen.topmost_line(), Column(0)), end)
    }

    #[track_caller]
    fn sees(&mut self, text: &str) {
        while !self.text().contains(text) {
            let Ok(bytes) = self.output.recv_timeout(PATIENCE) else { panic!("{text:?} is not in {}", self.text()) };
            self.parser.advance(&mut self.screen, &bytes);
        }
    }

    fn press(&mut self, keys: &str) {
        self.keys.write_all(keys.as_bytes()).unwrap();
    }

    /// Gives the exit code.
    #[track_caller]
    fn ends_restored(&mut self, last_words: &str) -> u32 {
        self.sees(last_words);
        let code = self.child.wait().unwrap().exit_code();
        assert_eq!(*self.screen.mode(), TermMode::default());
        assert_eq!(format!("{:?}", self.pty.get_termios().unwrap()), self.settings_before);
        assert!(!self.text().contains("Ctrl+] leaves"), "{}", self.text());
        code
    }
}

impl Drop for Attached {
    fn drop(&mut self) {
        let _ = self.child.kill();
    }
}

fn served() -> (Terminal, Serve) {
    let t = Terminal::with_shell("bash");
    let serve = Serve::start(&t, &["serve"]);
    (t, serve)
}

#[test]
fn the_person_sees_the_past_types_and_leaves_the_shell_running() {
    let (mut t, _serve) = served();
    t.run("seq -f 'line %g.' 100");
    let mut attached = Attached::start(&t, &[], 120);
    attached.sees("line 100.");
    attached.press("mine=$(stty size); echo \"[$mine]\"\r");
    attached.sees("[23 120]");
    attached.pty.resize(size(140, 30)).unwrap();
    attached.screen.resize(TermSize::new(140, 30));
    attached.press("until [ \"$(stty size)\" = '29 140' ]; do :; done; seq -f 'later %g.' 60\r");
    attached.sees("later 60.");
    attached.press("\x1d");
    assert_eq!(attached.ends_restored("goes on"), 0);
    for line in ["line 1.", "line 50.", "later 60."] {
        assert_eq!(attached.text().matches(line).count(), 1, "{line} in {}", attached.text());
    }
    expect!(t.run("echo $mine"), "output": "23 120");
}

#[test]
fn the_status_line_says_where_keys_go_while_the_ais_command_runs() {
    let (mut t, _serve) = served();
    let mut attached = Attached::start(&t, &[], 120);
    t.run_with("until [ -e go ]; do sleep 0.02; done", json!({ "timeout": 0 }));
    attached.sees("the AI's command is running");
    attached.press("echo mine-$((1 + 1))");
    attached.sees("your next line: echo mine");
    attached.press("\r");
    attached.sees("runs after the AI's command: echo mine");
    t.file("go", "");
    attached.sees("mine-2");
}

#[test]
fn a_request_for_approval_is_reviewed_and_answered() {
    let mut t = Terminal::with_shell("bash");
    t.config["approvals"]["mode"] = "writes".into();
    let _serve = Serve::start(&t, &["serve"]);
    let mut attached = Attached::start(&t, &[], 120);
    let mut review = |t: &mut Terminal, command: &str, keys: &[(&str, &str)]| {
        let call = t.begin("execute_command", json!({ "command": command }));
        attached.sees("Ctrl+G: approve execute_command?");
        attached.press("\x07");
        attached.sees(&format!("> {command}"));
        for (key, shown) in keys {
            attached.press(key);
            attached.sees(shown);
        }
        t.outcome(call).1
    };
    let denied = review(&mut t, "touch first", &[("m", "this note"), ("not now", "not now"), ("\r", "Ctrl+] leaves")]);
    assert_has(&expect!(denied, "status": "denied").to_string().into(), "not now");
    expect!(review(&mut t, "touch second", &[("y", "Ctrl+] leaves")]), "exit_code": 0);
    assert!(!t.dir.join("first").exists() && t.dir.join("second").exists());
}

#[test]
fn a_terminal_narrower_than_the_session_loses_no_text() {
    let (mut t, _serve) = served();
    let mut attached = Attached::start(&t, &[], 60);
    attached.sees("Ctrl+] leaves");
    t.run("printf '%090d' 0; echo far-$((1 + 1))");
    attached.sees("far-2");
}

#[test]
fn the_terminal_is_restored_however_it_ends() {
    for (ending, last_words, code) in
        [("signal", "goes on", 0), ("close", "was closed", 0), ("crash", "connection to `serve` was lost", 1)]
    {
        let (mut t, serve) = served();
        t.call("open_session", json!({ "session": "other" }));
        let mut attached = Attached::start(&t, &["other"], 120);
        let program = r"printf '\e[?1049h\e[?1;1000;1006;2004h\e[?25l\e=full-%s' screen; sleep 60";
        t.run_with(program, json!({ "session": "other", "timeout": 0 }));
        attached.sees("full-screen");
        assert!(attached.screen.mode().contains(TermMode::MOUSE_REPORT_CLICK));
        match ending {
            "signal" => drop(t.run(&format!("kill {}", attached.child.process_id().unwrap()))),
            "close" => drop(t.call("close_session", json!({ "session": "other" }))),
            _ => drop(serve),
        }
        assert_eq!(attached.ends_restored(last_words), code);
    }
}

#[test]
fn what_stands_in_the_way_is_named() {
    let t = Terminal::with_shell("bash");
    assert_has(&t.fails(&["attach"]), "must be run in a terminal");
    assert_eq!(Attached::start(&t, &[], 200).ends_restored("no `serve` is running"), 1);
    let _serve = Serve::start(&t, &["serve"]);
    assert_eq!(Attached::start(&t, &["other"], 200).ends_restored("the live ones are: main"), 1);
}

#[test]
fn a_clients_own_terminal_is_reached_by_its_port() {
    let mut t = Terminal::with_shell("bash");
    t.run("echo alone-$((1 + 1))");
    let url = t.url();
    let port = url.split([':', '/']).find(|part| part.parse::<u16>().is_ok()).unwrap();
    Attached::start(&t, &["--port", port], 120).sees("alone-2");
}
