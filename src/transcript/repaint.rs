//! Tells a program that clears and repaints from one that clears and moves on.

use std::collections::HashSet;

use super::row::Row;

/// Whether `later` is a repaint of `earlier`: numbers aside, it has at least half of the same rows.
pub fn is_repaint<'a>(earlier: &[Row], later: impl Iterator<Item = &'a Row>) -> bool {
    let later: HashSet<String> = later.filter_map(shape).collect();
    let earlier: Vec<String> = earlier.iter().filter_map(shape).collect();
    earlier.iter().filter(|shape| later.contains(*shape)).count() * 2 >= earlier.len()
}

/// The letters of a row that is not blank.
fn shape(row: &Row) -> Option<String> {
    let mut text = String::new();
    row.write_text(&mut text);
    (!text.trim().is_empty()).then(|| text.replace(|c: char| !c.is_alphabetic(), ""))
}
