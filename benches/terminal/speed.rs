//! Times, most of them as ratios to the bare terminal.

use std::{thread::sleep, time::Duration};

use serde_json::json;

use crate::{bare::BareShell, harness::*, measure::*};

const MODELS_TURN: Duration = Duration::from_secs(3);

pub fn round_trip() {
    let mut t = Terminal::new();
    let mut bare = BareShell::start(&t);
    t.run("1");
    compare("1+1 through MCP, recorded on disk", 2.0, 300, || {
        bare.settle();
        sleep(SETTLE);
        let ours = millis(|| drop(expect!(t.run("1+1"), "output": "2")));
        sleep(SETTLE);
        (ours, millis(|| bare.run("1+1")))
    });
}

/// The same read with approvals on and off.
pub fn approvals() {
    let pipeline = "1..3 | Where-Object { $_ -gt 1 } | ForEach-Object { $_.ToString() } | Select-Object -First 1";
    let shells =
        [("pwsh", pipeline), ("bash", "for name in a b; do echo \"$name\" 2>/dev/null; done; test -d . && pwd")];
    for (shell, command) in shells.into_iter().take(if cfg!(unix) { 2 } else { 1 }) {
        let mut terminals = ["writes", "off"].map(|mode| {
            let mut t = Terminal::with_shell(shell);
            t.config["approvals"]["mode"] = mode.into();
            t
        });
        let added = Vec::from_iter((0..200).map(|_| {
            let [on, off] = terminals.each_mut().map(|t| {
                sleep(SETTLE);
                millis(|| drop(expect!(t.run(command), "exit_code": 0)))
            });
            on - off
        }));
        report(&format!("what judging adds to a read in {shell}"), percentile(added, 50), 5.0, "ms", "");
    }
}

pub fn flood() {
    flood_of(Terminal::new(), "50 MB of coloured log, with a tab open", 1.25);
}

pub fn masked_flood() {
    let mut t = Terminal::new();
    t.config["secrets"]["mask"] = true.into();
    t.env = vec![("DB_PASSWORD", "plum-tree-4471".into()), ("API_TOKEN", "fig-7730-leaf-2218-stem".into())];
    flood_of(t, "the same flood, with secrets masked", 1.5);
}

fn flood_of(mut t: Terminal, what: &str, target: f64) {
    write_log(&t, "big.log", 50);
    let mut bare = BareShell::start(&t);
    t.run("1");
    keep_reading(t.tab());
    compare(what, target, 7, || {
        bare.settle();
        (millis(|| drop(expect!(t.run("cat big.log"), "exit_code": 0))), millis(|| bare.run("cat big.log")))
    });
}

pub fn objects() {
    let command = "1..30000 | % { [pscustomobject]@{ Number = $_; Name = 'item'; Size = $_ * 3 } }";
    let mut t = Terminal::new();
    let mut bare = BareShell::start(&t);
    t.run("1");
    compare("30,000 objects as a table", 1.5, 5, || {
        bare.settle();
        (millis(|| assert_has(&t.run(command)["output"], "90000")), millis(|| bare.run(command)))
    });
}

pub fn start() {
    let mut t = Terminal::new();
    compare("start to first result", 1.25, 9, || {
        t.stop();
        let (ours, mut bare) = (millis(|| drop(t.run("1"))), None);
        t.stop();
        (ours, millis(|| bare.insert(BareShell::start(&t)).run("1")))
    });
    compare("start to tool list, against pwsh's own start", 0.05, 9, || {
        let ours = millis(|| {
            let listing = t.request("tools/list", json!({}));
            t.reply(listing);
        });
        t.stop();
        let mut bare = None;
        (ours, millis(|| bare = Some(BareShell::start(&t))))
    });
}

/// Before each use comes a pause, as for a model's turn, in which the next spare starts.
pub fn spare() {
    let mut t = Terminal::new();
    let mut count = 0;
    let mut beside_a_start = |what: &str, work: &dyn Fn(&mut Terminal, String)| {
        let mut once = |t: &mut Terminal| {
            count += 1;
            work(t, format!("s{count}"));
        };
        once(&mut t);
        compare(what, 0.25, 5, || {
            sleep(MODELS_TURN);
            let (ours, mut bare) = (millis(|| once(&mut t)), None);
            sleep(MODELS_TURN);
            (ours, millis(|| bare.insert(BareShell::start(&t)).run("1")))
        });
    };
    beside_a_start("a later one-shot, against pwsh's start", &|t, _| {
        expect!(t.call("run_command", json!({ "command": "1" })), "exit_code": 0);
    });
    beside_a_start("a later session, against pwsh's start", &|t, name| {
        expect!(t.run_with("1", json!({ "session": name })), "output": "1");
    });
    beside_a_start("a later background command, against pwsh's start", &|t, _| {
        assert_has(&t.run_with("6 * 7", json!({ "background": true, "expect": "42" }))["output"], "42");
    });
    // A spare has done no more than this shell has.
    sleep(MODELS_TURN);
    let pid = t.run_with("$PID", json!({ "session": "last" }))["output"].as_str().unwrap().to_owned();
    let megabytes = |field| status_field(&format!("/proc/{pid}/status"), field) / 1024.0;
    println!("     a spare holds {:.0} MB, of which {:.0} MB are its own", megabytes("VmRSS"), megabytes("RssAnon"));
}

pub fn echo() {
    let mut t = Terminal::new();
    write_log(&t, "big.log", 50);
    t.run("1");
    t.run_with("while ($true) { cat big.log }", json!({ "session": "flood", "timeout": 0 }));
    let url = t.url();
    (0..15).for_each(|n| keep_reading(Tab::open(&url, if n == 0 { "flood" } else { "main" }, &[]).unwrap()));
    let mut tab = t.tab();
    tab.press("#");
    tab.sees("#");
    let times = (0..1000).map(|n| {
        sleep(SETTLE);
        let (key, line) = if n % 2 == 0 { ("x", "#x") } else { ("\x7f", "#") };
        tab.received.clear();
        let time = millis(|| {
            tab.press(key);
            tab.sees(line);
        });
        // The editor shows the cursor again once it has drawn the line.
        while !tab.received.ends_with(b"\x1b[?25h") && tab.read() {}
        time
    });
    let times: Vec<f64> = times.collect();
    let median = format!("median {:.1} ms", percentile(times.clone(), 50));
    report("a key's echo, 16 tabs, another session flooding: 99%", percentile(times, 99), 20.0, "ms", &median);
}

pub fn waiting() {
    let mut t = Terminal::new();
    t.run("while (Read-Host more) {}");
    let times = (0..50)
        .map(|_| millis(|| drop(expect!(t.call("send_input", json!({ "text": "y" })), "state": "AWAITING_INPUT"))));
    report("from input to knowing that it waits again: median", percentile(times.collect(), 50), 150.0, "ms", "");
}
