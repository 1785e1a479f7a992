//! Ten thousand mixed calls from three clients of one `serve`, while a person types and answers requests for approval.
//! Secrets are masked, and one client logs in over ssh and out again. Any wrong answer panics.

mod client;
mod person;

use std::{
    fs,
    sync::atomic::{AtomicBool, AtomicUsize, Ordering},
    thread::{self, ScopedJoinHandle},
    time::Duration,
};

use serde_json::json;

use self::client::Client;
use crate::{harness::*, measure::*};

const CALLS: usize = 10_000;
const PASSWORD: &str = "plum-tree-4471";
/// The owner refuses any request with this word, and what is refused would make a file that has it in its name.
const REFUSED: &str = "refused";

pub fn run() {
    let mut owner = Terminal::new();
    owner.config["approvals"] = json!({ "mode": "writes", "deny": ["git push"] });
    owner.config["secrets"]["mask"] = true.into();
    owner.env.push(("DB_PASSWORD", PASSWORD.into()));
    let (serve, sshd) = (Serve::start(&owner, &["serve"]), Sshd::start());
    let (calls, is_over) = (AtomicUsize::new(0), AtomicBool::new(false));
    let clients = [("first", None), ("second", None), ("third", Some(&sshd))];
    let clients = clients.map(|(name, sshd)| Client::join(&owner, name, sshd, &calls));
    let typed = owner.dir.join("typed.txt");

    let (memory, lines, (allowed, refused)) = thread::scope(|scope| {
        let typist = scope.spawn(|| person::type_lines(&serve.url, &typed, &is_over));
        let approver = scope.spawn(|| person::answer_requests(&serve.url, &is_over));
        scope.spawn(|| person::open_and_close_tabs(&serve.url, &is_over));
        let clients = clients.map(|client| scope.spawn(move || client.work_until(CALLS)));
        let memory = watch_memory(&serve, &calls, || clients.iter().any(ScopedJoinHandle::is_finished));
        // After a panic, this stops the other clients.
        calls.fetch_max(CALLS, Ordering::Relaxed);
        let outcomes = clients.map(ScopedJoinHandle::join);
        is_over.store(true, Ordering::Relaxed);
        assert!(outcomes.iter().all(Result::is_ok), "a client got a wrong answer");
        (memory, typist.join().unwrap(), approver.join().unwrap())
    });

    assert_eq!(Vec::from_iter(fs::read_to_string(typed).unwrap().lines()), lines);
    for entry in [&owner.dir, &sshd.home].into_iter().flat_map(|folder| fs::read_dir(folder).unwrap()) {
        let name = entry.unwrap().file_name();
        assert!(!name.to_string_lossy().contains(REFUSED), "{name:?} was refused, and ran");
    }
    assert!(!owner.has_stored(PASSWORD));
    println!("     {} lines typed, {allowed} requests allowed and {refused} refused", lines.len());
    let growth = memory[memory.len() - 1] - memory[memory.len() / 2];
    report("10,000 calls, all right: growth in the second half", growth, 5.0, "MB", &format!("{memory:.0?}"));
}

/// The server's memory after each tenth of the calls.
fn watch_memory(serve: &Serve, calls: &AtomicUsize, has_stopped: impl Fn() -> bool) -> Vec<f64> {
    let after_tenth = |tenth| {
        while calls.load(Ordering::Relaxed) < tenth * CALLS / 10 && !has_stopped() {
            thread::sleep(Duration::from_millis(100));
        }
        status_field(&format!("/proc/{}/status", serve.child.id()), "VmRSS") / 1024.0
    };
    (1..=10).map(after_tenth).collect()
}
