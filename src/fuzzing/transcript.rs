//! Any split gives the same lines, by the fast way or the slow, and none is given twice.

use crate::terminal::properties::output;
use crate::transcript::properties::{a_second_flush_gives_nothing, any_split_gives_the_same_lines};

pub fn check(data: &[u8]) {
    let [step, kind, bytes @ ..] = data else { return };
    let printed = if kind & 1 == 0 { output(bytes) } else { bytes.to_vec() };
    any_split_gives_the_same_lines(&printed, usize::from(*step) + 1);
    a_second_flush_gives_nothing(&printed, usize::from(*step) + 1, kind & 2 == 0);
}
