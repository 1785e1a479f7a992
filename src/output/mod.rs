//! Commands' whole output on disk, and the ways to read it back.

mod diff;
mod kept;
mod line_reader;
mod page;
mod quota;
mod search;
mod shelf;
mod spool;
#[cfg(test)]
mod tests;
mod writer;

pub use self::kept::Kept;
pub use self::page::{PAGE_BYTES, Page};
pub use self::quota::Quota;
pub use self::search::{Found, Position};
pub use self::shelf::Shelf;
pub use self::spool::Spool;
pub use self::writer::Written;
