//! Changes the screen's size by repainting it on a new one, so that lines wrap afresh and none is lost.

use std::mem;

use alacritty_terminal::index::Line;
use alacritty_terminal::term::TermMode;
use alacritty_terminal::vte::ansi::Handler;

use super::Size;
use super::emulator::{Emulator, Parser};
use super::row::{self, Ending, Pen, Row};
use super::snapshot::{paint_rows, select_pen, set_modes};

pub fn resized(old: &mut Emulator, size: Size, parser: &mut Parser) -> Emulator {
    let unfinished = old.scrollback.take_unfinished();
    let mut new = Emulator::new(size, mem::take(&mut old.scrollback));
    old.on_main_screen(|main| reflow(main, &unfinished, &mut new, parser));
    if old.has(TermMode::ALT_SCREEN) {
        new.term.swap_alt();
        crop(old, &mut new);
    }
    let mut state = String::new();
    select_pen(&old.term.grid().cursor, &mut state);
    set_modes(old, &mut state);
    parser.advance(&mut new, state.as_bytes());
    (new.home_moves, new.synchronising) = (old.home_moves, old.synchronising);
    new.top_row_before_home = mem::take(&mut old.top_row_before_home);
    new
}

fn reflow(old: &Emulator, unfinished: &[Row], new: &mut Emulator, parser: &mut Parser) {
    let mut out = String::new();
    let mut draw = |out: &mut String, new: &mut Emulator| parser.advance(new, mem::take(out).as_bytes());
    let (rows, cursor_row) = (old.screen_rows(), old.cursor().0);
    let last = rows.iter().rposition(|row| !row.paint.is_empty()).unwrap_or(0).max(cursor_row);
    let mut cursor = None;
    paint_rows(unfinished.iter(), &mut out);
    for (index, row) in rows[..=last].iter().enumerate() {
        if index > 0 && rows[index - 1].ending == Ending::Break {
            // Drop the rows below the cursor rather than scroll the cursor off the top.
            if cursor.is_some_and(|(row, _, _)| row <= new.scrolled && new.cursor().0 + 1 == new.rows()) {
                break;
            }
            out.push_str("\r\n");
        }
        if index == cursor_row {
            let (before, after) = old.cells(index).split_at(old.cells_before_cursor().len());
            row::paint(before, &mut out);
            Pen::PLAIN.select(&mut out);
            draw(&mut out, new);
            let waiting = new.term.grid().cursor.input_needs_wrap;
            cursor = Some((new.scrolled + new.cursor().0 as u64, new.cursor().1, waiting));
            if !after.is_empty() {
                out.push_str(&Row::new(after, 0, std::iter::empty()).paint);
            }
        } else {
            out.push_str(&row.paint);
        }
        draw(&mut out, new);
        old.anchors_on(index).for_each(|anchor| new.pin(anchor.to_owned()));
    }
    let (row, col, waiting) = cursor.unwrap_or_default();
    new.place(row.saturating_sub(new.scrolled) as usize, col);
    new.save_cursor_position();
    new.term.grid_mut().cursor.input_needs_wrap = waiting;
}

/// A full-screen program redraws by itself; until then its picture stays where it was.
fn crop(old: &Emulator, new: &mut Emulator) {
    new.link_bytes[1] = old.link_bytes[1];
    let cols = old.cols().min(new.cols());
    for index in 0..old.rows().min(new.rows()) {
        let cells = &mut new.term.grid_mut()[Line(index as i32)][..][..cols];
        cells.clone_from_slice(&old.cells(index)[..cols]);
    }
    let (row, col) = old.cursor();
    new.place(row, col);
}
