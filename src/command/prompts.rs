//! Tells from the screen alone whether a program is asking for something.

use crate::terminal::View;

const SECRET_WORDS: [&str; 8] =
    ["password", "passphrase", "passcode", "passwort", "kennwort", "mot de passe", "contraseña", "пароль"];
const HINTS: [&str; 9] =
    ["press ", "y/n", "yes/no", "--more--", "-- more", "arrow keys", "any key", "hit enter", "hit return"];
const REQUESTS: [&str; 7] = ["enter ", "type ", "choose ", "select ", "pick ", "input ", "paste "];

/// What the text at the cursor looks like.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Prompt,
    /// It could as well be progress.
    Doubtful,
    Output,
}

impl Shape {
    pub fn of(view: &View) -> Self {
        // Line editors turn bracketed paste on while they read, whatever their prompt.
        if view.screen.is_some() || (view.bracketed_paste && !view.before_cursor.is_empty()) {
            Self::Prompt
        } else if view.before_cursor.is_empty() {
            Self::of_finished(&view.above_cursor.trim().to_lowercase())
        } else {
            Self::of_unfinished(&view.before_cursor.to_lowercase())
        }
    }

    fn of_unfinished(text: &str) -> Self {
        let words = text.trim_end();
        let spaced = words.len() < text.len();
        let Some(last) = words.chars().next_back() else { return Self::Output };
        let names_work = words.split([' ', ':']).next().is_some_and(|first| first.ends_with("ing"));
        let is_percentage = last == '%' && words[..words.len() - 1].ends_with(|digit: char| digit.is_ascii_digit());
        match last {
            _ if has_hint(words) || is_request(words) || words.starts_with("? ") || asks_for_secret(words) => {
                Self::Prompt
            }
            '.' | '…' if words.contains(char::is_alphabetic) => Self::Output,
            _ if is_percentage => Self::Output,
            '?' | '>' | '？' | '›' | '❯' | '»' => Self::Prompt,
            _ if names_work => Self::Doubtful,
            ':' | '：' => Self::Prompt,
            '$' | '#' | '%' | ')' | ']' | '=' if spaced => Self::Prompt,
            _ if spaced && words == "..." => Self::Prompt,
            _ => Self::Doubtful,
        }
    }

    fn of_finished(line: &str) -> Self {
        // Servers say "Press Ctrl+C to quit", and ask for nothing.
        let is_notice = line.contains("ctrl") || line.contains("^c");
        let asks = line.ends_with('?') || has_hint(line) || is_request(line);
        if asks && !is_notice { Self::Prompt } else { Self::Output }
    }
}

fn is_request(text: &str) -> bool {
    REQUESTS.iter().any(|verb| text.trim_start_matches("please ").starts_with(verb))
}

fn has_hint(text: &str) -> bool {
    let starts_a_word = |at: usize| !text[..at].ends_with(char::is_alphabetic);
    HINTS.iter().any(|hint| text.match_indices(hint).any(|(at, _)| starts_a_word(at)))
}

/// Whether this is the label of a field, and not a request for a single key.
pub fn asks_for_text(text: &str) -> bool {
    let label = text.trim_end_matches(['*', ' ']).to_lowercase();
    label.ends_with(':') && label.contains(char::is_alphabetic) && !has_hint(&label)
}

pub fn asks_for_secret(text: &str) -> bool {
    let label = text.trim_end_matches(['*', ' ']).to_lowercase();
    label.ends_with(':') && SECRET_WORDS.iter().any(|word| label.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_shapes(shape: Shape, texts: &[&str]) {
        for text in texts {
            let (above, before) = text.split_once('\n').unwrap_or(("", text));
            let view = View { above_cursor: above.into(), before_cursor: before.into(), ..View::default() };
            assert_eq!(Shape::of(&view), shape, "{text:?}");
        }
    }

    #[test]
    fn questions_look_like_prompts() {
        assert_shapes(Shape::Prompt, &[">>> ", "... ", "sqlite> ", "Name: ", "me@host:~$ ", "Continue? [y/N] "]);
        assert_shapes(Shape::Prompt, &["package name: (shop) ", "Press any key . . . ", "Enter a number\n", "Sure?\n"]);
    }

    #[test]
    fn progress_and_notices_do_not() {
        assert_shapes(Shape::Output, &["", "Building...", "copying 45% ", "Tests:\n", "Press Ctrl+C to quit\n"]);
        assert_shapes(Shape::Output, &["Express listening on 3000\n"]);
        assert_shapes(Shape::Doubtful, &["Compiling: ", "[####    ]", "step 3 of 9", "Your name "]);
    }

    #[test]
    fn a_field_is_told_from_a_request_for_one_key() {
        assert!(asks_for_text("Token: **") && asks_for_text("PIN:"));
        assert!(![":", "Overwrite (y/n): ", "Press any key to continue . . . "].into_iter().any(asks_for_text));
    }

    #[test]
    fn only_a_label_that_asks_for_a_secret_counts_as_one() {
        assert!(asks_for_secret("Password for user ada: ***"));
        assert!(!asks_for_secret(">>> password = input()"));
    }
}
