//! Linux: the keeper adopts orphans, and /proc shows what each thread waits for.

mod family;
mod observer;
mod process;
mod waits;

pub use family::{Family, adopt_orphans, die_with_parent, release_heap};
pub use observer::Observer;
pub use process::processes;

pub const OPEN_DESCRIPTORS: &str = "/proc/self/fd";
