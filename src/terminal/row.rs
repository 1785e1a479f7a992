//! One row of cells, kept compactly as the text and colours that would paint it.

use std::fmt::Write;

use alacritty_terminal::term::cell::{Cell, Flags};
use alacritty_terminal::vte::ansi::{Color, NamedColor};

use super::link::Links;

const ATTRIBUTES: [(Flags, &str); 11] = [
    (Flags::BOLD, ";1"),
    (Flags::DIM, ";2"),
    (Flags::ITALIC, ";3"),
    (Flags::UNDERLINE, ";4"),
    (Flags::DOUBLE_UNDERLINE, ";4:2"),
    (Flags::UNDERCURL, ";4:3"),
    (Flags::DOTTED_UNDERLINE, ";4:4"),
    (Flags::DASHED_UNDERLINE, ";4:5"),
    (Flags::INVERSE, ";7"),
    (Flags::HIDDEN, ";8"),
    (Flags::STRIKEOUT, ";9"),
];
const LAYOUT: Flags =
    Flags::WRAPLINE.union(Flags::WIDE_CHAR).union(Flags::WIDE_CHAR_SPACER).union(Flags::LEADING_WIDE_CHAR_SPACER);

/// Colours and attributes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pen {
    fg: Color,
    bg: Color,
    flags: Flags,
}

impl Pen {
    pub const PLAIN: Pen = Pen {
        fg: Color::Named(NamedColor::Foreground),
        bg: Color::Named(NamedColor::Background),
        flags: Flags::empty(),
    };

    pub fn of(cell: &Cell) -> Pen {
        Pen { fg: cell.fg, bg: cell.bg, flags: cell.flags.difference(LAYOUT) }
    }

    /// Writes the SGR that selects this pen, whatever the last one was.
    pub fn select(self, out: &mut String) {
        out.push_str("\x1b[0");
        out.extend(ATTRIBUTES.iter().filter(|(flag, _)| self.flags.contains(*flag)).map(|(_, code)| *code));
        for (colour, base) in [(self.fg, 30), (self.bg, 40)] {
            _ = match colour {
                Color::Named(name) if (name as usize) < 8 => write!(out, ";{}", base + name as usize),
                Color::Named(name) if (name as usize) < 16 => write!(out, ";{}", base + 52 + name as usize),
                Color::Named(_) => Ok(()),
                Color::Indexed(index) => write!(out, ";{};5;{index}", base + 8),
                Color::Spec(rgb) => write!(out, ";{};2;{};{};{}", base + 8, rgb.r, rgb.g, rgb.b),
            };
        }
        out.push('m');
    }

    fn change(&mut self, to: Pen, out: &mut String) {
        if *self != to {
            to.select(out);
            *self = to;
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Break,
    Wrap,
    /// Wrapped one cell early, because a wide character did not fit.
    EarlyWrap,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// Starts and ends with the plain pen and no link. May hold SGR, erase-in-line, links and anchors.
    pub paint: Box<str>,
    /// The number of the logical line that it is part of.
    pub line: u64,
    pub ending: Ending,
    /// The width of its first character; 0 if it has none.
    pub first_width: u8,
}

impl Row {
    /// `anchors` follow the text, where a tab's cursor is sure to be on this row.
    pub fn new<'a>(cells: &[Cell], line: u64, anchors: impl Iterator<Item = &'a str>) -> Row {
        let ending = ending(cells);
        let fill = Pen { bg: cells[cells.len() - 1].bg, ..Pen::PLAIN };
        let length = match ending {
            Ending::Break => cells.iter().rposition(|cell| !is_blank(cell, fill)).map_or(0, |last| last + 1),
            Ending::Wrap => cells.len(),
            Ending::EarlyWrap => cells.len() - 1,
        };
        let mut out = String::with_capacity(length);
        let mut pen = paint(&cells[..length], &mut out);
        // A row that a wrap scrolls in is filled with the background of its first character.
        if ending == Ending::Break && length < cells.len() && (fill != Pen::PLAIN || cells[0].bg != fill.bg) {
            pen.change(fill, &mut out);
            out.push_str("\x1b[K");
        }
        pen.change(Pen::PLAIN, &mut out);
        out.extend(anchors);
        let first_width = if length == 0 { 0 } else { 1 + u8::from(starts_wide(cells)) };
        Row { paint: out.into(), line, ending, first_width }
    }

    /// Writes what takes the cursor from the end of this row to the start of `next`.
    pub fn lead_to(&self, next: &Row, out: &mut String) {
        out.push_str(match (self.ending, next.first_width) {
            (Ending::Break, _) => "\r\n",
            (Ending::Wrap, 0) => " \x08",
            (Ending::EarlyWrap, 0) => "  \x08",
            (Ending::EarlyWrap, 1) => " ",
            _ => "",
        });
    }

    pub fn write_text(&self, out: &mut String) {
        let mut pieces = self.paint.split('\x1b');
        out.extend(pieces.next());
        out.extend(pieces.map(|piece| match piece.as_bytes()[0] {
            b'[' => piece.split_once(['m', 'K']).map_or("", |(_, text)| text),
            b'\\' => &piece[1..],
            _ => "",
        }));
    }
}

pub fn ending(cells: &[Cell]) -> Ending {
    let last = &cells[cells.len() - 1];
    match (last.flags.contains(Flags::WRAPLINE), last.flags.contains(Flags::LEADING_WIDE_CHAR_SPACER)) {
        (false, _) => Ending::Break,
        (true, true) if !has_combining_marks(last) => Ending::EarlyWrap,
        (true, _) => Ending::Wrap,
    }
}

/// Paints every cell, starting with the plain pen, and returns the pen that it ends with.
pub fn paint(cells: &[Cell], out: &mut String) -> Pen {
    let (mut pen, mut links) = (Pen::PLAIN, Links::default());
    for (cell, c) in characters(cells) {
        links.follow(cell, out);
        pen.change(Pen::of(cell), out);
        out.push(c);
        out.extend(cell.zerowidth().unwrap_or_default());
    }
    links.change(None, out);
    pen
}

/// The text of the cells, blanks included.
pub fn text(cells: &[Cell]) -> String {
    let mut out = String::with_capacity(cells.len());
    for (cell, c) in characters(cells) {
        out.push(c);
        out.extend(cell.zerowidth().unwrap_or_default());
    }
    out
}

/// What each cell shows. Half of a wide character shows as a space.
fn characters(mut cells: &[Cell]) -> impl Iterator<Item = (&Cell, char)> {
    std::iter::from_fn(move || {
        let (cell, wide) = (cells.first()?, starts_wide(cells));
        cells = &cells[1 + usize::from(wide)..];
        let hidden = cell.c == '\t' || (!wide && cell.flags.contains(Flags::WIDE_CHAR));
        Some((cell, if hidden { ' ' } else { cell.c }))
    })
}

pub fn starts_wide(cells: &[Cell]) -> bool {
    matches!(cells, [left, right, ..] if left.flags.contains(Flags::WIDE_CHAR) && right.flags.contains(Flags::WIDE_CHAR_SPACER))
}

pub fn blank_split_wide_chars(cells: &mut [Cell]) {
    const HALF: Flags = Flags::WIDE_CHAR.union(Flags::WIDE_CHAR_SPACER);
    let mut col = 0;
    while let Some(skipped) = cells.iter().skip(col).position(|cell| cell.flags.intersects(HALF)) {
        col += skipped;
        if starts_wide(&cells[col..]) {
            col += 2;
        } else {
            cells[col].clear_wide();
            cells[col].flags.remove(HALF);
        }
    }
}

fn is_blank(cell: &Cell, fill: Pen) -> bool {
    matches!(cell.c, ' ' | '\t') && cell.flags.is_empty() && !has_combining_marks(cell) && Pen::of(cell) == fill
}

fn has_combining_marks(cell: &Cell) -> bool {
    cell.zerowidth().is_some_and(|marks| !marks.is_empty())
}
