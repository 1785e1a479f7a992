//! The release build, driven through MCP, beside the same pwsh in a bare terminal.
//!
//! `cargo bench` runs all but `soak` and `history`, which take minutes; `cargo bench -- flood soak` runs those named. Memory is read on Linux only.

#[macro_use]
#[path = "../../tests/it/harness/mod.rs"]
mod harness;

mod bare;
#[cfg(target_os = "linux")]
mod inside;
mod measure;
mod memory;
mod scaling;
mod search;
#[cfg(target_os = "linux")]
mod soak;
mod speed;

const BENCHMARKS: &[(&str, fn())] = &[
    ("round-trip", speed::round_trip),
    ("approvals", speed::approvals),
    ("flood", speed::flood),
    ("masked-flood", speed::masked_flood),
    ("objects", speed::objects),
    ("start", speed::start),
    ("spare", speed::spare),
    ("echo", speed::echo),
    ("waiting", speed::waiting),
    #[cfg(target_os = "linux")]
    ("inside", inside::delayed_link),
    ("rest", memory::at_rest),
    ("peak", memory::peak),
    ("limits", memory::hostile_output),
    ("output", scaling::output),
    ("sessions", scaling::sessions),
    ("tabs", scaling::tabs),
    ("history", search::run),
    #[cfg(target_os = "linux")]
    ("soak", soak::run),
];

fn main() {
    // `cargo test --all-targets` runs this too, without the flag and without optimisation.
    if !std::env::args().any(|arg| arg == "--bench") {
        return;
    }
    let named: Vec<String> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    for name in &named {
        assert!(BENCHMARKS.iter().any(|(known, _)| known == name), "there is no benchmark `{name}`");
    }
    for &(name, run) in BENCHMARKS {
        if named.iter().any(|wanted| wanted == name) || (named.is_empty() && !["soak", "history"].contains(&name)) {
            run();
        }
    }
}
