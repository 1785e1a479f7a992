//! Finds the text that stands out by reverse video or its background, as a menu's choice does.

use alacritty_terminal::term::cell::{Cell, Flags};
use alacritty_terminal::vte::ansi::Color;

use super::emulator::Emulator;
use super::row;

/// Text on this many rows with one background may be a dialog box. On fewer, it is a bar or a choice.
const MIN_BOX_ROWS: usize = 3;
/// A screen with more backgrounds than this is a picture, in which nothing stands out.
const MAX_BACKGROUNDS: usize = 32;

/// The colour behind a cell's text, and whether reverse video put it there.
type Background = (Color, bool);

fn background(cell: &Cell) -> Background {
    if cell.flags.contains(Flags::INVERSE) { (cell.fg, true) } else { (cell.bg, false) }
}

/// How much of the screen has one background.
struct Area {
    background: Background,
    cells: usize,
    characters: usize,
    rows: usize,
    last_row: Option<usize>,
}

/// Each run of such text from `first_row` down, with its row.
pub fn highlights(emulator: &Emulator, first_row: usize) -> Vec<(usize, String)> {
    let Some(ordinary) = ordinary_backgrounds(emulator) else { return Vec::new() };
    let runs = |index| {
        let runs = emulator.cells(index).chunk_by(|cell, next| background(cell) == background(next));
        let runs = runs.filter(|run| !ordinary.contains(&background(&run[0])));
        runs.map(move |run| (index, row::text(run).trim().to_owned())).filter(|(_, text)| !text.is_empty())
    };
    (first_row..emulator.rows()).flat_map(runs).collect()
}

/// The background of most of the screen, and that of a dialog box which holds most of the text.
fn ordinary_backgrounds(emulator: &Emulator) -> Option<Vec<Background>> {
    let mut areas: Vec<Area> = Vec::new();
    for index in 0..emulator.rows() {
        for run in emulator.cells(index).chunk_by(|cell, next| background(cell) == background(next)) {
            let background = background(&run[0]);
            let known = areas.iter().position(|area| area.background == background).unwrap_or(areas.len());
            if known == MAX_BACKGROUNDS {
                return None;
            } else if known == areas.len() {
                areas.push(Area { background, cells: 0, characters: 0, rows: 0, last_row: None });
            }
            let area = &mut areas[known];
            area.cells += run.len();
            area.characters += run.iter().filter(|cell| cell.c != ' ').count();
            area.rows += usize::from(area.last_row.replace(index) != Some(index));
        }
    }
    let screen = areas.iter().max_by_key(|area| area.cells);
    let dialog = areas.iter().max_by_key(|area| area.characters).filter(|area| area.rows >= MIN_BOX_ROWS);
    let dialog = dialog.filter(|area| !area.background.1);
    Some(screen.into_iter().chain(dialog).map(|area| area.background).collect())
}
