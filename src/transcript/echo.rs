//! Cuts the echo of typed input from the lines that show it.

use std::collections::VecDeque;

use unicode_width::UnicodeWidthStr;

/// How many lines of a program's own may come between two echoed ones before the rest is no longer expected.
const PATIENCE_LINES: usize = 50;

/// Input whose echo is awaited.
#[derive(Clone, Default)]
pub struct Echo {
    /// What precedes the first line of input. The prompts of later ones are not known.
    prompt: Option<String>,
    lines: VecDeque<String>,
    missed: usize,
    /// The first line runs past the end of its row.
    wraps: bool,
}

impl Echo {
    /// `earlier` is what was typed before on the same line.
    pub fn new(prompt: String, input: &str, earlier: Option<Box<Echo>>, width: usize) -> Echo {
        let mut lines: VecDeque<String> = input.replace("\r\n", "\n").split(['\r', '\n']).map(Into::into).collect();
        let shown = earlier.and_then(|earlier| Some((earlier.prompt?, earlier.lines.into_iter().next()?)));
        let prompt = match shown {
            Some((first_prompt, typed)) if prompt.strip_prefix(&first_prompt) == Some(&typed) => {
                lines[0].insert_str(0, &typed);
                first_prompt
            }
            _ => prompt,
        };
        let wraps = prompt.width() % width + lines[0].width() >= width;
        Echo { prompt: Some(prompt), lines, missed: 0, wraps }
    }

    pub fn is_done(&self) -> bool {
        self.lines.is_empty()
    }

    /// If `line` ends with the next line of input, the length of the prompt before that.
    pub fn find(&mut self, line: &str) -> Option<usize> {
        let input = self.lines.front()?;
        let before = strip_input(line, input);
        let found = match self.prompt.take() {
            Some(prompt) => {
                let prompt = prompt.trim_end();
                // Read-Host leaves stale copies between the two when its input wraps on the last row.
                let fits = |between: &str| between.trim().is_empty() || (self.wraps && !prompt.is_empty());
                let echoed = before.and_then(|before| before.strip_prefix(prompt)).is_some_and(fits);
                let masked = line.strip_prefix(prompt).is_some_and(|rest| is_mask(rest.trim(), input));
                let found = (echoed || masked).then_some(prompt.len());
                if found.is_none() {
                    self.lines.clear();
                }
                found
            }
            None => before
                .filter(|text| text.is_empty() || text.ends_with([' ', '>', ':']))
                .map(|text| text.trim_end().len()),
        };
        self.missed = if found.is_some() { 0 } else { self.missed + 1 };
        if found.is_some() {
            self.lines.pop_front();
            while self.lines.pop_front_if(|line| line.trim().is_empty()).is_some() {}
        } else if self.missed > PATIENCE_LINES {
            self.lines.clear();
        }
        found
    }
}

/// What stands before `input` at the end of `line`. Blanks do not count, since editors show a tab as spaces.
fn strip_input<'a>(line: &'a str, input: &str) -> Option<&'a str> {
    input.split_whitespace().rev().try_fold(line.trim_end(), |rest, word| rest.trim_end().strip_suffix(word))
}

fn is_mask(shown: &str, input: &str) -> bool {
    shown.len() == input.encode_utf16().count() && shown.bytes().all(|byte| byte == b'*')
}
