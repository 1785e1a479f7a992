//! Reads test runs out of the output, a file per runner. They are known by what they print, not by the command.

mod cargo;
mod dotnet;
mod go;
mod jest;
mod node;
mod pester;
mod pytest;
mod run;
mod vitest;

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use memchr::memchr_iter;

use super::window::{Stretch, search_for};
pub use run::{Failure, MAX_DETAILS, Run};

trait Reader: Send {
    fn read(&mut self, line: &str, run: &mut Run);
}

struct Runner {
    name: &'static str,
    /// The reader sleeps, at no cost, until one of these is printed: with or before the first line that it needs.
    wakes_on: &'static [&'static str],
    reader: fn() -> Box<dyn Reader>,
}

const RUNNERS: [Runner; 8] = [
    pytest::RUNNER,
    cargo::RUNNER,
    pester::RUNNER,
    dotnet::RUNNER,
    jest::RUNNER,
    vitest::RUNNER,
    node::RUNNER,
    go::RUNNER,
];

static WAKING: LazyLock<AhoCorasick> = LazyLock::new(|| search_for(RUNNERS.iter().flat_map(|runner| runner.wakes_on)));

#[derive(Default)]
pub struct Runners {
    awake: Vec<(Box<dyn Reader>, Run)>,
}

impl Runners {
    /// Whether `text` holds a test run that can be summed up.
    pub fn sum_up(text: &str) -> bool {
        let mut runners = Runners::default();
        let text = format!("{text}\n");
        // Plain searches spare short output the cost of building a searcher.
        RUNNERS
            .iter()
            .flat_map(|runner| runner.wakes_on)
            .filter(|sign| text.contains(*sign))
            .for_each(|sign| runners.wake(sign));
        runners.feed(&text, 0);
        !runners.finish().is_empty()
    }

    pub fn read(&mut self, stretch: &Stretch) {
        let mut signs: Vec<&str> = Vec::new();
        for sign in WAKING.find_iter(stretch.body()).map(|found| &stretch.body()[found.range()]) {
            if !signs.contains(&sign) {
                signs.push(sign);
                self.wake(sign);
            }
        }
        self.feed(stretch.body(), stretch.number);
    }

    /// The finished runs; none if the counts of any do not add up.
    pub fn finish(self) -> Vec<Run> {
        let runs: Vec<Run> = self.awake.into_iter().map(|(_, run)| run).filter(|run| !run.spans.is_empty()).collect();
        if runs.iter().all(Run::adds_up) { runs } else { Vec::new() }
    }

    fn wake(&mut self, sign: &str) {
        for runner in RUNNERS.iter().filter(|runner| runner.wakes_on.contains(&sign)) {
            if self.awake.iter().all(|(_, run)| run.runner != runner.name) {
                self.awake.push(((runner.reader)(), Run::new(runner.name)));
            }
        }
    }

    fn feed(&mut self, text: &str, first_line: u64) {
        for (reader, run) in &mut self.awake {
            let mut start = 0;
            for (end, number) in memchr_iter(b'\n', text.as_bytes()).zip(first_line..) {
                run.number = number;
                reader.read(text[start..end].trim_ascii_end(), run);
                start = end + 1;
            }
        }
    }
}

/// The number in `3 failed`, or 0.
fn count_before(line: &str, label: &str) -> u64 {
    let words = || line.split([' ', ',', ';']).filter(|word| !word.is_empty());
    words().zip(words().skip(1)).find(|(_, word)| *word == label).map_or(0, |(number, _)| count(number))
}

/// The number in `Failed:   3`, or 0.
fn count_after(line: &str, label: &str) -> u64 {
    line.split_once(label).map_or(0, |(_, rest)| count(rest))
}

/// The number that `text` starts with, or 0. Reading it as 32 bits keeps sums from overflowing.
fn count(text: &str) -> u64 {
    let digits = text.trim_ascii_start().split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
    digits.parse::<u32>().map_or(0, u64::from)
}

/// The seconds in `8.4s`, `997ms`, `1 m 3 s` or `0.75 Seconds`, up to the first thing that is not a time.
fn seconds(mut text: &str) -> f64 {
    let mut total = 0.0;
    loop {
        text = text.trim_ascii_start();
        let (number, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
        let rest = rest.trim_ascii_start();
        let (unit, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(rest.len()));
        let scale = match unit {
            "ms" => 0.001,
            "s" | "seconds" | "Seconds" => 1.0,
            "m" | "Minutes" => 60.0,
            "h" | "Hours" => 3600.0,
            _ => return total,
        };
        total += number.parse::<f64>().unwrap_or(0.0) * scale;
        text = rest;
    }
}
