//! What the person does in the page meanwhile.

use std::{
    fs,
    path::Path,
    sync::atomic::{AtomicBool, Ordering},
    thread::sleep,
    time::{Duration, Instant},
};

use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::json;

use super::REFUSED;
use crate::harness::{PATIENCE, Tab};

/// How long a tab must be silent before the person does the next thing.
const KEY_PAUSE: Duration = Duration::from_millis(5);
const MAX_TABS: usize = 8;

fn open_tab(url: &str, session: &str) -> Tab {
    let tab = Tab::open(url, session, &[]).unwrap();
    tab.socket.get_ref().set_read_timeout(Some(KEY_PAUSE)).unwrap();
    tab
}

fn watch(tab: &mut Tab, time: Duration) {
    let began = Instant::now();
    while began.elapsed() < time {
        tab.read();
        tab.received.clear();
        tab.messages.clear();
    }
}

/// Types commands key by key in `main`, each of which adds a line to `file`. Gives those lines.
pub fn type_lines(url: &str, file: &Path, is_over: &AtomicBool) -> Vec<String> {
    let (mut tab, mut dice, mut lines) = (open_tab(url, "main"), StdRng::seed_from_u64(7), Vec::new());
    while !is_over.load(Ordering::Relaxed) {
        let line = format!("line {} of the person", lines.len());
        for key in format!("Add-Content typed.txt '{line}'\r").chars() {
            tab.press(&key.to_string());
            watch(&mut tab, KEY_PAUSE * dice.random_range(0..8));
        }
        let entered = Instant::now();
        while fs::read_to_string(file).unwrap_or_default().lines().count() <= lines.len() {
            assert!(entered.elapsed() < PATIENCE, "`{line}` never ran");
            watch(&mut tab, KEY_PAUSE);
        }
        lines.push(line);
        watch(&mut tab, Duration::from_millis(dice.random_range(0..500)));
    }
    lines
}

/// Gives how many were allowed, and how many refused.
pub fn answer_requests(url: &str, is_over: &AtomicBool) -> (usize, usize) {
    let (mut tab, mut answers) = (open_tab(url, "main"), Vec::new());
    while !is_over.load(Ordering::Relaxed) {
        tab.read();
        tab.received.clear();
        for request in std::mem::take(&mut tab.messages).into_iter().filter(|message| message["type"] == "approval") {
            let allow = !request.to_string().contains(REFUSED);
            tab.tell(json!({ "type": "approve", "id": request["id"], "allow": allow }));
            answers.push(allow);
        }
    }
    let allowed = answers.iter().filter(|&&allow| allow).count();
    (allowed, answers.len() - allowed)
}

/// These tabs never read.
pub fn open_and_close_tabs(url: &str, is_over: &AtomicBool) {
    let (mut tabs, mut dice) = (Vec::new(), StdRng::seed_from_u64(7));
    while !is_over.load(Ordering::Relaxed) {
        sleep(Duration::from_millis(500));
        if tabs.len() == MAX_TABS {
            tabs.swap_remove(dice.random_range(0..MAX_TABS));
        }
        tabs.push(open_tab(url, "main"));
    }
}
