//! Linux: the reaper adopts orphans, and /proc shows what each thread waits for.

mod descendants;
mod observer;
mod process;
mod waits;

pub use descendants::{Descendants, become_reaper, die_with_parent};
pub use observer::Observer;
pub use process::process_name;

pub const OPEN_DESCRIPTORS: &str = "/proc/self/fd";
