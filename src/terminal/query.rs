//! The queries that programs send to a terminal, and the replies.

use alacritty_terminal::term::TermMode;

use super::emulator::Emulator;

/// A request that a terminal answers. It never reaches a tab.
#[derive(Clone, Debug, PartialEq)]
pub struct Query(pub(super) QueryKind);

#[derive(Clone, Debug, PartialEq)]
pub(super) enum QueryKind {
    Status,
    Cursor { private: bool },
    Features,
    Model,
    Version,
    Mode { private: bool, number: u16 },
    SizeInCells,
    Colours { slots: Vec<ColourSlot>, terminator: &'static str },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum ColourSlot {
    Palette(u8),
    /// By OSC number: 10 is the text, 11 the background and 12 the cursor.
    Special(u8),
}

/// The private modes that the screen keeps.
pub(super) const PRIVATE_MODES: [(u16, TermMode); 11] = [
    (1, TermMode::APP_CURSOR),
    (6, TermMode::ORIGIN),
    (7, TermMode::LINE_WRAP),
    (25, TermMode::SHOW_CURSOR),
    (1000, TermMode::MOUSE_REPORT_CLICK),
    (1002, TermMode::MOUSE_DRAG),
    (1003, TermMode::MOUSE_MOTION),
    (1004, TermMode::FOCUS_IN_OUT),
    (1006, TermMode::SGR_MOUSE),
    (1049, TermMode::ALT_SCREEN),
    (2004, TermMode::BRACKETED_PASTE),
];
pub(super) const ANSI_MODES: [(u16, TermMode); 2] = [(4, TermMode::INSERT), (20, TermMode::LINE_FEED_NEW_LINE)];
pub(super) const SYNCHRONISED_UPDATE: u16 = 2026;

impl Query {
    pub(super) fn answer(&self, emulator: &Emulator) -> String {
        match &self.0 {
            QueryKind::Status => "\x1b[0n".into(),
            QueryKind::Cursor { private } => {
                let (row, col) = emulator.cursor();
                format!("\x1b[{}{};{}R", prefix(*private), row.saturating_sub(emulator.origin()) + 1, col + 1)
            }
            // A VT220 with colour. ConPTY ignores a reply that lists no feature.
            QueryKind::Features => "\x1b[?62;22c".into(),
            QueryKind::Model => "\x1b[>0;276;0c".into(),
            QueryKind::Version => "\x1bP>|pwsh-terminal\x1b\\".into(),
            QueryKind::Mode { private, number } => {
                let state = mode(emulator, *private, *number).map_or(0, |on| if on { 1 } else { 2 });
                format!("\x1b[{}{number};{state}$y", prefix(*private))
            }
            QueryKind::SizeInCells => format!("\x1b[8;{};{}t", emulator.rows(), emulator.cols()),
            QueryKind::Colours { slots, terminator } => slots.iter().map(|slot| slot.report() + terminator).collect(),
        }
    }
}

fn prefix(private: bool) -> &'static str {
    if private { "?" } else { "" }
}

fn mode(emulator: &Emulator, private: bool, number: u16) -> Option<bool> {
    if private && number == SYNCHRONISED_UPDATE {
        return Some(emulator.synchronising);
    }
    let modes: &[_] = if private { &PRIVATE_MODES } else { &ANSI_MODES };
    modes.iter().find(|(known, _)| *known == number).map(|(_, mode)| emulator.has(*mode))
}

impl ColourSlot {
    /// Tabs may differ in theme, so programs are told of a standard dark one.
    fn report(self) -> String {
        let (name, [red, green, blue]) = match self {
            ColourSlot::Special(11) => ("11".into(), [0x0c; 3]),
            ColourSlot::Special(number) => (number.to_string(), [0xcc; 3]),
            ColourSlot::Palette(index) => (format!("4;{index}"), palette(index)),
        };
        format!("\x1b]{name};rgb:{red:02x}{red:02x}/{green:02x}{green:02x}/{blue:02x}{blue:02x}")
    }
}

fn palette(index: u8) -> [u8; 3] {
    match index {
        8 => [0x7f; 3],
        0..16 => [1, 2, 4].map(|bit| u8::from(index & bit != 0) * if index < 8 { 0xcd } else { 0xff }),
        16..232 => [36, 6, 1].map(|step| (index - 16) / step % 6).map(|level| level.min(1) * 55 + level * 40),
        232.. => [8 + (index - 232) * 10; 3],
    }
}
