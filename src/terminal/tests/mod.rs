//! Tests of the terminal, and what the transcript's tests share with them.

mod framer;
mod keys;
mod links;
mod screen;

use std::path::{Path, PathBuf};

use proptest::test_runner::{Config, RngSeed};

use super::Size;
pub use super::properties;

/// The size at which the recordings were made.
pub const RECORDED: Size = Size { cols: 80, rows: 24 };

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

fn recordings() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/recordings")
}

pub fn recording(name: &str) -> Vec<u8> {
    std::fs::read(recordings().join(name).with_extension("bin")).unwrap()
}
