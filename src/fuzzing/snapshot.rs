//! A snapshot plus the rest equals the whole stream, and no screen is too odd to resize, read or tidy.

use crate::terminal::Size;
use crate::terminal::properties::{
    a_snapshot_plus_the_rest_equals_the_whole, any_screen_can_be_resized_read_and_tidied, output,
};

pub fn check(data: &[u8]) {
    let [split, kind, bytes @ ..] = data else { return };
    let printed = if kind & 1 == 0 { output(bytes) } else { bytes.to_vec() };
    let (first, rest) = printed.split_at(printed.len() * usize::from(*split) / 255);
    a_snapshot_plus_the_rest_equals_the_whole(first, rest);
    let size = Size { cols: 10 + u16::from(kind >> 4), rows: 2 + u16::from(kind >> 1 & 7) };
    any_screen_can_be_resized_read_and_tidied(&printed, size);
}
