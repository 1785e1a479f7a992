//! Commands' whole output on disk, and the ways to read it back.

mod diff;
mod line_reader;
mod output_store;
mod page;
mod quota;
mod search;
mod stored_output;
#[cfg(test)]
mod tests;
mod writer;

pub use self::output_store::OutputStore;
pub use self::page::{PAGE_BYTES, Page};
pub use self::quota::Quota;
pub use self::search::{Found, Position, Progress};
pub use self::stored_output::StoredOutput;
pub use self::writer::{Writer, Written};
