//! What the terminal shows and has shown.

use alacritty_terminal::term::TermMode;
use bytes::Bytes;

use super::emulator::{Emulator, Parser};
use super::scrollback::Scrollback;
use super::unparsed_text::UnparsedText;
use super::{Query, Replay, Size, Text, highlight, plain_text, resize, row, snapshot};
use crate::secrets::Secrets;

/// The screen and its scrollback. Plain text is parsed only when the screen is read.
pub struct Screen {
    parser: Parser,
    emulator: Emulator,
    unparsed: UnparsedText,
    secrets: Secrets,
}

/// What the screen says about the program that is running.
#[derive(Clone, Debug, Default)]
pub struct View {
    /// Its text, while the alternate screen is showing or a program such as top repaints the main one.
    pub screen: Option<String>,
    /// The running command's text that stands out by reverse video or background, a run to a line.
    pub highlighted: Option<String>,
    pub alternate: bool,
    pub application_cursor: bool,
    pub bracketed_paste: bool,
    /// The cursor's row, up to the cursor.
    pub before_cursor: String,
    pub above_cursor: String,
    /// The cursor's row, counted from the first there ever was.
    pub row: u64,
}

impl Screen {
    pub fn new(size: Size, max_lines: usize) -> Self {
        let emulator = Emulator::new(size, Scrollback::new(max_lines));
        Screen { parser: Parser::new(), emulator, unparsed: UnparsedText::default(), secrets: Secrets::default() }
    }

    /// Masks these in the text that it gives. Snapshots stay as they are, except for `masked_snapshot`.
    pub fn masking(self, secrets: &Secrets) -> Self {
        Self { secrets: secrets.clone(), ..self }
    }

    pub fn feed(&mut self, text: &Text) {
        if text.plain && !self.emulator.has_region() {
            self.unparsed.push(&text.bytes, &mut self.parser, &mut self.emulator);
        } else {
            self.current();
            self.parser.advance(&mut self.emulator, &text.bytes);
        }
    }

    pub fn answer(&mut self, query: &Query) -> Vec<u8> {
        query.answer(self.current()).into_bytes()
    }

    /// Tabs wrap and scroll in their own way when resized, so they need a snapshot afterwards.
    pub fn resize(&mut self, size: Size) {
        let current = self.current();
        if (current.cols(), current.rows()) != (size.cols.into(), size.rows.into()) {
            self.emulator = resize::resized(&mut self.emulator, size, &mut self.parser);
        }
    }

    /// Pins `label` to the cursor's line, where snapshots repeat it, and returns its sequence for live tabs.
    pub fn anchor(&mut self, label: &str) -> Bytes {
        let sequence = format!("\x1b]7770;{label}\x1b\\");
        let emulator = self.current();
        emulator.home_moves = 0;
        if !emulator.has(TermMode::ALT_SCREEN) {
            emulator.pin(sequence.clone());
        }
        sequence.into()
    }

    /// The sequences that reset the modes that a command left on, if it left any. The caller must feed them.
    pub fn mode_reset(&mut self) -> Option<Text> {
        let emulator = self.current();
        emulator.home_moves = 0;
        let undo = snapshot::mode_reset(emulator);
        (!undo.is_empty()).then(|| Text::own(&undo))
    }

    /// Starts with a full reset, so it also suits a tab that has missed output.
    pub fn snapshot(&mut self, replay: Replay) -> Vec<u8> {
        let emulator = self.current();
        snapshot::snapshot(emulator, replay, is_repainted(emulator)).into_bytes()
    }

    /// A snapshot of the last `lines` lines, with secrets masked in place.
    pub fn masked_snapshot(&mut self, replay: Replay, lines: usize) -> Vec<u8> {
        let last = |lines| Replay::Last { lines, max_bytes: usize::MAX };
        let size = Size { cols: self.emulator.cols() as u16, rows: self.emulator.rows() as u16 };
        // It is drawn with more lines than it keeps, so that no secret has lost its start when it is masked.
        let drawing = self.snapshot(last(lines + plain_text::CONTEXT_LINES));
        let mut masked = Screen::new(size, lines.saturating_sub(size.rows.into()));
        masked.feed(&Text::own(&self.secrets.mask_keeping_width(&String::from_utf8_lossy(&drawing))));
        masked.snapshot(replay)
    }

    /// The screen's rows, right-trimmed, with no blank rows at the end.
    pub fn text(&mut self) -> String {
        self.current();
        plain_text::screen(&self.emulator, &self.secrets)
    }

    /// The last `lines` lines, screen included, with wraps joined.
    pub fn scrollback(&mut self, lines: usize) -> String {
        self.current();
        plain_text::last_lines(&self.emulator, lines, &self.secrets)
    }

    /// The main screen's text from a cursor that an earlier call gave, or all of it; and the new cursor.
    pub fn since(&mut self, cursor: Option<u64>) -> (String, u64) {
        self.current();
        self.emulator.on_main_screen(|main| plain_text::since(main, cursor, &self.secrets))
    }

    /// The cursor that [`Screen::since`] would give now.
    pub fn cursor(&mut self) -> u64 {
        self.since(Some(u64::MAX)).1
    }

    /// On the main screen, counted from 0.
    pub fn cursor_row(&mut self) -> u16 {
        self.current().on_main_screen(|main| main.cursor().0 as u16)
    }

    pub fn view(&mut self) -> View {
        self.current();
        let emulator = &self.emulator;
        let (alternate, row) = (emulator.has(TermMode::ALT_SCREEN), emulator.cursor().0);
        let is_full_screen = alternate || is_repainted(emulator);
        let highlights = highlight::highlights(emulator, if is_full_screen { 0 } else { emulator.last_anchor_row() });
        let text = (is_full_screen || !highlights.is_empty()).then(|| plain_text::screen(emulator, &self.secrets));
        let rows: Vec<&str> = text.iter().flat_map(|text| text.split('\n')).collect();
        // A highlight that is not in its masked row holds part of a secret, so that row stands for it.
        let highlights =
            highlights.into_iter().map(|(index, run)| match rows.get(index).copied().unwrap_or_default() {
                row if row.contains(&run) => run,
                row => row.trim().to_owned(),
            });
        View {
            highlighted: highlights.reduce(|all, run| all + "\n" + &run),
            screen: text.filter(|_| is_full_screen),
            alternate,
            above_cursor: row.checked_sub(1).map(|above| row::text(emulator.cells(above))).unwrap_or_default(),
            row: emulator.scrolled + row as u64,
            application_cursor: emulator.has(TermMode::APP_CURSOR),
            bracketed_paste: emulator.has(TermMode::BRACKETED_PASTE),
            before_cursor: row::text(emulator.cells_before_cursor()),
        }
    }

    pub(super) fn current(&mut self) -> &mut Emulator {
        self.unparsed.parse_all(&mut self.parser, &mut self.emulator);
        &mut self.emulator
    }
}

/// Whether a program such as top redraws the main screen. One move to the top left corner is only a clear, unless the
/// cursor is hidden too. The old ConPTY also moves there, but repaints the same text, so the top row must have changed.
fn is_repainted(emulator: &Emulator) -> bool {
    emulator.home_moves > u32::from(emulator.has(TermMode::SHOW_CURSOR))
        && row::text(emulator.cells(0)).trim_end() != emulator.top_row_before_home.trim_end()
}
