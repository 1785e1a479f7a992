//! Clocks, counters and the load that the benchmarks share.

use std::{
    fs,
    path::PathBuf,
    thread,
    time::{Duration, Instant},
};

use crate::harness::{Tab, Terminal};

/// Long enough for a shell to draw its prompt, so that this is on neither side's clock.
pub const SETTLE: Duration = Duration::from_millis(20);

pub fn millis(work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    work();
    began.elapsed().as_secs_f64() * 1000.0
}

pub fn percentile(mut samples: Vec<f64>, percent: usize) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[(samples.len() - 1) * percent / 100]
}

pub fn report(what: &str, figure: f64, target: f64, unit: &str, detail: &str) {
    let verdict = if figure <= target { "ok  " } else { "MISS" };
    println!("{verdict} {what:52} {figure:7.3} {unit:2} (at most {target})  {detail}");
}

/// Runs `pair` several times, and compares the medians of its two times.
pub fn compare(what: &str, target: f64, times: usize, mut pair: impl FnMut() -> (f64, f64)) {
    compare_pairs(what, target, (0..times).map(|_| pair()));
}

pub fn compare_pairs(what: &str, target: f64, pairs: impl IntoIterator<Item = (f64, f64)>) {
    let (ours, others): (Vec<f64>, Vec<f64>) = pairs.into_iter().unzip();
    let (ours, other) = (percentile(ours, 50), percentile(others, 50));
    report(what, ours / other, target, "x", &format!("{ours:.1} ms against {other:.1} ms"));
}

pub fn write_log(t: &Terminal, name: &str, megabytes: usize) {
    let line = |n| {
        format!(
            "\x1b[32mINFO\x1b[0m 12:00:00.{n:04} request {n} served by worker {} from the cache, in 12 ms, status 200\n",
            n % 8
        )
    };
    let block: String = (0..10_000).map(line).collect();
    t.file(name, block.repeat(megabytes * 1_000_000 / block.len()));
}

/// Has a tab read all that it is sent, until the server goes.
pub fn keep_reading(mut tab: Tab) {
    tab.socket.get_ref().set_read_timeout(None).unwrap();
    thread::spawn(move || while tab.socket.read().is_ok() {});
}

/// A number in a `status` file under /proc.
pub fn status_field(path: &str, name: &str) -> f64 {
    let status = fs::read_to_string(path).unwrap_or_default();
    let value = status
        .lines()
        .find_map(|line| line.strip_prefix(name)?.strip_prefix(':')?.split_whitespace().next()?.parse().ok());
    value.unwrap_or(f64::NAN)
}

/// The folders under /proc of the server's threads.
pub fn threads(t: &Terminal) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(format!("/proc/{}/task", t.pid())).into_iter().flatten().flatten().map(|thread| thread.path())
}

/// What the server's living threads have used, without its shells.
pub fn cpu_millis(t: &Terminal) -> f64 {
    let nanos = |thread: PathBuf| -> Option<u64> {
        fs::read_to_string(thread.join("schedstat")).ok()?.split(' ').next()?.parse().ok()
    };
    threads(t).filter_map(nanos).sum::<u64>() as f64 / 1e6
}

/// `VmRSS` for now, `VmHWM` for the peak.
pub fn megabytes(t: &Terminal, field: &str) -> f64 {
    status_field(&format!("/proc/{}/status", t.pid()), field) / 1024.0
}
