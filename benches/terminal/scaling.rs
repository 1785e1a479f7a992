//! Ten times the work must cost no more than ten times the time.

use std::thread;

use serde_json::json;

use crate::{bare::BareShell, harness::*, measure::*};

const TENFOLD: f64 = 10.0;

pub fn output() {
    let mut t = Terminal::new();
    write_log(&t, "small.log", 10);
    write_log(&t, "big.log", 100);
    t.run("1");
    keep_reading(t.tab());
    compare("100 MB of output against 10 MB", TENFOLD, 5, || {
        (millis(|| drop(t.run("cat big.log"))), millis(|| drop(t.run("cat small.log"))))
    });
}

const ROUNDS: usize = 10;

/// The time on the clock is nearly all pwsh's, so the bare shells' is given beside it.
pub fn sessions() {
    let runs: Vec<_> = (0..3).map(|_| (our_sessions(30), our_sessions(3))).collect();
    let cpu = runs.iter().map(|(many, few)| (many.cpu, few.cpu));
    compare_pairs("30 sessions against 3: the server's CPU time", TENFOLD, cpu);
    let clock = runs.iter().map(|(many, few)| (many.clock, few.clock));
    compare_pairs("30 sessions against 3: on the clock", TENFOLD, clock);
    compare("30 bare shells against 3: on the clock", TENFOLD, runs.len(), || (bare_shells(30), bare_shells(3)));
}

struct Cost {
    clock: f64,
    cpu: f64,
}

fn our_sessions(count: usize) -> Cost {
    let mut t = Terminal::new();
    let clock = millis(|| {
        for round in 0..ROUNDS {
            let begin = |n| {
                let command = format!("{n} + {round}");
                t.begin("execute_command", json!({ "command": command, "session": format!("s{n}"), "timeout": 100 }))
            };
            let calls: Vec<Pending> = (0..count).map(begin).collect();
            for (n, call) in calls.into_iter().enumerate() {
                expect!(t.finish(call), "output": (n + round).to_string());
            }
        }
    });
    Cost { clock, cpu: cpu_millis(&t) }
}

fn bare_shells(count: usize) -> f64 {
    fn all_at_once(shells: &mut [BareShell], work: impl Fn(&mut BareShell) + Sync) {
        thread::scope(|scope| shells.iter_mut().for_each(|shell| drop(scope.spawn(|| work(shell)))));
    }
    let (t, mut shells) = (Terminal::new(), Vec::new());
    millis(|| {
        shells.extend((0..count).map(|_| BareShell::spawn(&t)));
        all_at_once(&mut shells, BareShell::await_prompt);
        (0..ROUNDS).for_each(|round| all_at_once(&mut shells, |shell| shell.run(&format!("1 + {round}"))));
    })
}

pub fn tabs() {
    let cost = |count: usize| {
        let mut t = Terminal::new();
        write_log(&t, "small.log", 3);
        t.run("1");
        let tabs: Vec<Tab> = (0..count).map(|_| t.tab()).collect();
        millis(|| {
            t.run("cat small.log; 'the-' + 'end'");
            for mut tab in tabs {
                while memchr::memmem::find(&std::mem::take(&mut tab.received), b"the-end").is_none() && tab.read() {}
            }
        })
    };
    compare("60 tabs against 6: until each has 3 MB of output", TENFOLD, 5, || (cost(60), cost(6)));
}
