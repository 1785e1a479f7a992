//! No report names a path, no note gives an unusable variable, and no pasted text puts a key on the command line.

use crate::shell::{Draft, Report, StateChange};

pub fn check(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    for kind in ["A", "B", "C", "D", "I", "M", "W"] {
        let note = match Report::parse(kind, &text) {
            Some(Report::AiStarted { draft: note } | Report::Ended { state: note, .. }) => note,
            Some(Report::PersonStarted { command: note } | Report::Warning { text: note }) => Some(note),
            Some(Report::StateChanged { state }) => Some(state),
            _ => None,
        };
        assert!(note.is_none_or(|note| !note.name().is_empty() && !note.name().contains(['/', '\\', '.', ':', '\0'])));
    }

    let variables = StateChange::parse(&text).and_then(|state| state.env).unwrap_or_default();
    for (name, value) in &variables {
        assert!(
            !name.is_empty()
                && !name.to_string_lossy().contains(['=', '\0'])
                && !value.to_string_lossy().contains('\0')
        );
    }

    let mut draft = Draft::default();
    text.split('|').for_each(|piece| draft.offer(piece, piece.len() % 4 == 0));
    assert!(!draft.plain_text().contains(|key: char| key.is_control() && !"\n\t".contains(key)));
    assert_eq!(draft.after("").plain_text(), draft.plain_text());
}
