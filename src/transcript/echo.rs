//! Cuts the echo of typed input from the lines that show it.

use std::sync::Arc;

use unicode_width::UnicodeWidthStr;

/// How many lines of a program's own may come between two echoed ones before we stop looking for the rest.
const MAX_LINES_BETWEEN_ECHOES: usize = 50;

/// Input whose echo is awaited.
#[derive(Clone, Default)]
pub struct Echo {
    /// What precedes the first line of input. The prompts of later ones are not known.
    prompt: Option<String>,
    /// Shared, because it may be a long paste and each preview copies the grid. `None` once no more is awaited.
    input: Option<Arc<str>>,
    /// Where in `input` the next line starts.
    next: usize,
    missed: usize,
    /// The first line runs past the end of its row.
    wraps: bool,
}

impl Echo {
    /// `earlier` is what was typed before on the same line.
    pub fn new(prompt: String, input: &str, earlier: Option<Box<Echo>>, width: usize) -> Echo {
        let shown = earlier.as_ref().and_then(|earlier| Some((earlier.prompt.as_ref()?, earlier.awaited()?)));
        let (prompt, input) = match shown {
            Some((first_prompt, typed)) if prompt.strip_prefix(first_prompt) == Some(typed) => {
                (first_prompt.clone(), [typed, input].concat().into())
            }
            _ => (prompt, Arc::from(input)),
        };
        let wraps = prompt.width() % width + first_line(&input).width() >= width;
        Echo { prompt: Some(prompt), input: Some(input), next: 0, missed: 0, wraps }
    }

    pub fn is_done(&self) -> bool {
        self.input.is_none()
    }

    fn awaited(&self) -> Option<&str> {
        self.input.as_ref().map(|input| first_line(&input[self.next..]))
    }

    /// If `line` ends with the next line of input, the length of the prompt before that.
    pub fn find(&mut self, line: &str) -> Option<usize> {
        let whole = self.input.take()?;
        let input = first_line(&whole[self.next..]);
        let before = strip_input(line, input);
        let found = match self.prompt.take() {
            Some(prompt) => {
                let prompt = prompt.trim_end();
                // Read-Host leaves stale copies between the two when its input wraps on the last row.
                let fits = |between: &str| between.trim().is_empty() || (self.wraps && !prompt.is_empty());
                let echoed = before.and_then(|before| before.strip_prefix(prompt)).is_some_and(fits);
                let masked = line.strip_prefix(prompt).is_some_and(|rest| is_mask(rest.trim(), input));
                if !(echoed || masked) {
                    return None;
                }
                Some(prompt.len())
            }
            None => before
                .filter(|text| text.is_empty() || text.ends_with([' ', '>', ':']))
                .map(|text| text.trim_end().len()),
        };
        // Without Enter, the program itself has ended this line, so with no prompt it may well be all its own.
        let is_entered = self.next + input.len() < whole.len();
        let found = found.filter(|&prompt_length| is_entered || prompt_length > 0);
        self.missed = if found.is_some() { 0 } else { self.missed + 1 };
        if found.is_some() {
            self.next = whole.len() - whole[self.next + input.len()..].trim_start().len();
        }
        if self.next < whole.len() && self.missed <= MAX_LINES_BETWEEN_ECHOES {
            self.input = Some(whole);
        }
        found
    }
}

fn first_line(text: &str) -> &str {
    &text[..memchr::memchr2(b'\r', b'\n', text.as_bytes()).unwrap_or(text.len())]
}

/// What stands before `input` at the end of `line`. Blanks do not count, since editors show a tab as spaces.
fn strip_input<'a>(line: &'a str, input: &str) -> Option<&'a str> {
    input.split_whitespace().rev().try_fold(line.trim_end(), |rest, word| rest.trim_end().strip_suffix(word))
}

fn is_mask(shown: &str, input: &str) -> bool {
    shown.len() == input.encode_utf16().count() && shown.bytes().all(|byte| byte == b'*')
}
