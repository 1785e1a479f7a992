//! Text that goes on the command line without running: the person's own, set aside earlier, or what the page offers.

use super::Conduit;

const DRAFT_FILE: &str = "draft";
/// Stands where the cursor was in a line that is set aside.
const CURSOR: char = '\x1f';

impl Conduit {
    /// Puts text on the command line, now or at the next prompt.
    pub fn offer(&mut self, text: &str) {
        self.draft = text.replace("\r\n", "\n").replace(|key: char| key.is_control() && !"\n\t".contains(key), "");
        self.restore_draft();
    }

    pub(super) fn restore_draft(&mut self) {
        if self.draft.is_empty() || !self.is_persons_turn() {
            return;
        }
        let draft = std::mem::take(&mut self.draft);
        if self.editor {
            // One key for each file, or a stray key would reach the next command.
            let waiting = self.files.holds(DRAFT_FILE);
            match self.files.put(DRAFT_FILE, &draft) {
                Ok(()) if waiting => {}
                Ok(()) => self.keys += self.shell.dialect.wake(true),
                Err(_) => self.draft = draft,
            }
        } else {
            let line = draft.replace(CURSOR, "").replace(char::is_control, " ");
            self.note_person_keys(line.as_bytes());
            self.keys += &line;
        }
    }
}
