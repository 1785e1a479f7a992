//! One client's calls, each checked against its right answer.

use std::{
    sync::atomic::{AtomicUsize, Ordering},
    thread::sleep,
    time::Instant,
};

use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};

use super::{PASSWORD, REFUSED};
use crate::{harness::*, measure::SETTLE};

const MASKED: &str = "[secret:DB_PASSWORD]";

pub struct Client<'a> {
    terminal: Terminal,
    /// The client that has one logs in to it.
    sshd: Option<&'a Sshd>,
    /// Of all clients.
    calls: &'a AtomicUsize,
    dice: StdRng,
}

impl<'a> Client<'a> {
    pub fn join(owner: &Terminal, name: &'static str, sshd: Option<&'a Sshd>, calls: &'a AtomicUsize) -> Self {
        let mut terminal = owner.twin(name);
        (terminal.dir, terminal.env) = (owner.dir.clone(), owner.env.clone());
        terminal.run("1");
        Self { terminal, sshd, calls, dice: StdRng::seed_from_u64(name.bytes().map(u64::from).sum()) }
    }

    pub fn work_until(mut self, calls: usize) {
        while self.calls.load(Ordering::Relaxed) < calls {
            let (n, own) = (self.dice.random_range(0..1_000_000), self.terminal.name);
            match (self.dice.random_range(0..100), self.sshd) {
                (0..40, _) => self.command("main", n),
                (40..75, _) => self.command(own, n),
                (75..80, _) => self.question(n),
                (80..87, _) => self.files(n),
                (87..95, _) => self.refusal(n),
                (95..99, Some(sshd)) => self.login(sshd),
                (99, _) => self.fresh_shell(n),
                _ => self.earlier_output(n),
            }
        }
    }

    /// Tries again while another client or the person has the session.
    fn try_call(&mut self, tool: &str, arguments: Value) -> (bool, Value) {
        self.calls.fetch_add(1, Ordering::Relaxed);
        let began = Instant::now();
        loop {
            let pending = self.terminal.begin(tool, arguments.clone());
            let (is_error, result) = self.terminal.outcome(pending);
            assert_lacks(&result.to_string().into(), PASSWORD);
            if result["status"] != "busy" {
                return (is_error, result);
            }
            assert_eq!(arguments["session"], "main", "{arguments}: {result}");
            assert!(began.elapsed() < PATIENCE, "the session stays busy: {result}");
            sleep(SETTLE);
        }
    }

    #[track_caller]
    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let (is_error, result) = self.try_call(tool, arguments.clone());
        assert!(!is_error, "{arguments}: {result}");
        result
    }

    #[track_caller]
    fn run(&mut self, session: &str, command: &str) -> Value {
        self.call("execute_command", json!({ "command": command, "session": session }))
    }

    fn command(&mut self, session: &str, n: i32) {
        let numbers = |count| Vec::from_iter((n..n + count).map(|n| n.to_string())).join("\n");
        let (command, output, code) = match self.dice.random_range(0..20) {
            0..6 => (format!("'n{n}'"), format!("n{n}"), 0),
            6..9 => (format!("'n{n}'; {}", exiting(n % 5)), format!("n{n}"), n % 5),
            9..11 => (format!("@'\né {n}\n\n日本\n'@"), format!("é {n}\n\n日本"), 0),
            11 => (format!("throw 'n{n}'"), format!("Exception: n{n}"), 1),
            12..14 => (format!("Write-Host -NoNewline ('{n}' * 200)"), n.to_string().repeat(200), 0),
            14..16 => (format!("{n}..{}", n + 99), numbers(100), 0),
            16..18 => (format!("[pscustomobject]@{{ N = {n} }}"), format!("N\n-\n{n}"), 0),
            _ => (format!("\"{n} $env:DB_PASSWORD\""), format!("{n} {MASKED}"), 0),
        };
        expect!(self.run(session, &command), "output": output, "exit_code": code);
    }

    fn question(&mut self, n: i32) {
        let session = self.terminal.name;
        expect!(self.run(session, "\"hi $(Read-Host Name)\""), "state": "AWAITING_INPUT");
        let answered = self.call("send_input", json!({ "text": n.to_string(), "session": session }));
        expect!(answered, "output": format!("hi {n}"), "exit_code": 0);
    }

    fn files(&mut self, n: i32) {
        let session = self.terminal.name;
        self.write_edit_read(json!({ "session": session, "path": format!("{session}.txt") }), n);
    }

    fn write_edit_read(&mut self, file: Value, n: i32) {
        let with = |mut arguments: Value| {
            arguments.as_object_mut().unwrap().extend(file.as_object().unwrap().clone());
            arguments
        };
        self.call("write_file", with(json!({ "content": format!("é {n}\nold\n") })));
        self.call("edit_file", with(json!({ "old": "old", "new": "new" })));
        expect!(self.call("read_file", file), "content": format!("é {n}\nnew\n"));
    }

    fn refusal(&mut self, n: i32) {
        let (tool, mut arguments) = match n % 3 {
            0 => ("execute_command", json!({ "command": format!("Set-Content {REFUSED}-{n} 1") })),
            1 => ("execute_command", json!({ "command": format!("New-Item {REFUSED}-{n}; git push") })),
            _ => ("write_file", json!({ "path": format!("{REFUSED}-{n}"), "content": "1" })),
        };
        arguments["session"] = "main".into();
        expect!(self.try_call(tool, arguments).1, "status": "denied");
    }

    fn earlier_output(&mut self, n: i32) {
        let id = self.run("main", &format!("{n}..{}", n + 4999))["command_id"].take();
        let line = self.call("get_command_output", json!({ "command_id": id, "offset": 2500, "limit": 1 }));
        expect!(line, "output": (n + 2500).to_string());
    }

    fn fresh_shell(&mut self, n: i32) {
        let session = self.terminal.name;
        match n % 3 {
            0 => drop(expect!(self.run(session, "exit 9"), "exit_code": 9)),
            1 => drop(self.call("restart_session", json!({ "session": session }))),
            _ => {
                drop(expect!(self.call("run_command", json!({ "command": n.to_string() })), "stdout": format!("{n}\n")))
            }
        }
    }

    fn login(&mut self, sshd: &Sshd) {
        let session = self.terminal.name;
        expect!(self.run(session, &sshd.login_by_key("bash --norc", sshd.port)), "state": "AWAITING_INPUT");
        let inside = |command: String| json!({ "command": command, "session": session, "inside": true });
        for _ in 0..10 {
            let n = self.dice.random_range(0..1_000_000);
            let result = self.call("execute_command", inside(format!("echo 'é {n}'; (exit {})", n % 5)));
            expect!(result, "output": format!("é {n}"), "exit_code": n % 5);
        }
        expect!(self.try_call("execute_command", inside(format!("touch {REFUSED}"))).1, "status": "denied");
        let n = self.dice.random_range(0..1_000_000);
        self.write_edit_read(json!({ "session": session, "path": "far.txt", "inside": true }), n);
        expect!(self.call("execute_command", inside("exit".into())), "exit_code": 0);
    }
}
