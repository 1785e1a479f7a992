//! The server's own memory and wake-ups. The shell's are not counted.

use std::{thread::sleep, time::Duration};

use serde_json::json;

use crate::{harness::*, measure::*};

/// How often the server's threads have gone to sleep, and so woken.
fn wake_ups(t: &Terminal) -> f64 {
    threads(t).map(|thread| status_field(&format!("{}/status", thread.display()), "voluntary_ctxt_switches")).sum()
}

pub fn at_rest() {
    let mut t = Terminal::new();
    t.run("1");
    keep_reading(t.tab());
    // Idle helper threads end after ten seconds.
    sleep(Duration::from_secs(12));
    let before = wake_ups(&t);
    sleep(Duration::from_secs(15));
    report("at rest, with a tab", megabytes(&t, "VmRSS"), 25.0, "MB", "");
    report("wake-ups in 15 s between two heartbeats", wake_ups(&t) - before, 0.0, "", "");
}

pub fn peak() {
    let mut t = Terminal::new();
    write_log(&t, "big.log", 50);
    t.run("1");
    let _stalled = t.tab();
    expect!(t.run_with(&format!("cat{}", " big.log".repeat(10)), json!({ "timeout": 120 })), "exit_code": 0);
    report("peak over 500 MB of output, with a stalled tab", megabytes(&t, "VmHWM"), 64.0, "MB", "");
}

pub fn hostile_output() {
    let mut t = Terminal::new();
    t.run("1");
    keep_reading(t.tab());
    let mut slowest: f64 = 0.0;
    for (start, piece) in [
        ("", "x"),
        ("\x1b]0;", "t"),
        ("e", "\u{301}"),
        ("", "\x1b[6n"),
        ("", "x\x1b[65535b"),
        ("", "\x1b[999;999H\x1b[999L"),
        ("", "\x1b[2J"),
    ] {
        t.file("hostile", start.to_owned() + &piece.repeat(20_000_000 / piece.len()));
        t.run_with("cat hostile hostile hostile", json!({ "timeout": 3 }));
        slowest = slowest.max(millis(|| drop(expect!(t.call("send_interrupt", json!({})), "state": "EXITED"))));
        expect!(t.run("'well'"), "output": "well");
    }
    report("peak over seven kinds of hostile output", megabytes(&t, "VmHWM"), 64.0, "MB", "");
    report("Ctrl+C in the worst of them", slowest, 1000.0, "ms", "");
}
