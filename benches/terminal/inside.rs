//! Work over ssh, counted in round trips of a delayed link.

use std::{thread::sleep, time::Duration};

use serde_json::json;

use crate::{harness::*, measure::*};

const ROUND_TRIP_MS: u64 = 50;

pub fn delayed_link() {
    let sshd = Sshd::start();
    let round_trips = |work: &mut dyn FnMut()| millis(work) / ROUND_TRIP_MS as f64;
    let (mut entering, mut commands) = (Vec::new(), Vec::new());
    for _ in 0..5 {
        let mut t = Terminal::with_shell("bash");
        t.run(&sshd.login_by_key("bash --norc", sshd.delayed_port(Duration::from_millis(ROUND_TRIP_MS))));
        let mut run = || drop(expect!(t.run_with("echo 2", json!({ "inside": true })), "output": "2"));
        let first = round_trips(&mut run);
        let later = (0..20).map(|_| {
            sleep(SETTLE);
            round_trips(&mut run)
        });
        let command = percentile(later.collect(), 50);
        entering.push(first - command);
        commands.push(command);
    }
    report("entering bash over ssh, in round trips of 50 ms", percentile(entering, 50), 4.0, "", "");
    report("a command there, in round trips", percentile(commands, 50), 1.5, "", "");
}
