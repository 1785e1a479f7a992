//! Ten thousand mixed commands, with restarts and tabs coming and going. Any wrong answer panics.

use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::json;

use crate::{harness::*, measure::*};

const COMMANDS: usize = 10_000;

pub fn run() {
    let (mut t, mut dice, mut tabs, mut memory) = (Terminal::new(), StdRng::seed_from_u64(7), Vec::new(), Vec::new());
    for n in 0..COMMANDS {
        let session = json!({ "session": if dice.random_bool(0.2) { "side" } else { "main" } });
        let mut run = |command: String| t.run_with(&command, session.clone());
        let (result, output, code) = match dice.random_range(0..200) {
            0..100 => (run(format!("'n{n}'")), format!("n{n}"), 0),
            100..130 => (run(format!("'n{n}'; {}", exiting(n as i32 % 5))), format!("n{n}"), n % 5),
            130..150 => (run(format!("@'\né {n}\n\n日本\n'@")), format!("é {n}\n\n日本"), 0),
            150..165 => (run(format!("throw 'n{n}'")), format!("Exception: n{n}"), 1),
            165..180 => (run(format!("Write-Host -NoNewline ('{n}' * 300)")), n.to_string().repeat(300), 0),
            180..195 => {
                (run(format!("{n}..{}", n + 99)), (n..n + 100).map(|n| n.to_string()).collect::<Vec<_>>().join("\n"), 0)
            }
            195..199 => {
                expect!(run("\"hi $(Read-Host Name)\"".into()), "state": "AWAITING_INPUT");
                (
                    t.call("send_input", json!({ "text": n.to_string(), "session": session["session"] })),
                    format!("hi {n}"),
                    0,
                )
            }
            _ => (run("exit 9".into()), String::new(), 9),
        };
        expect!(result, "output": output, "exit_code": code);
        match dice.random_range(0..1000) {
            0..3 => drop(t.call("restart_session", json!({}))),
            3..40 if tabs.len() < 8 => tabs.push(t.tab()),
            40..80 if !tabs.is_empty() => drop(tabs.swap_remove(dice.random_range(0..tabs.len()))),
            _ => {}
        }
        if (n + 1) % (COMMANDS / 10) == 0 {
            memory.push(megabytes(&t, "VmRSS"));
        }
    }
    report(
        "10,000 commands, all right: growth in the second half",
        memory[9] - memory[4],
        5.0,
        "MB",
        &format!("{memory:.0?}"),
    );
}
