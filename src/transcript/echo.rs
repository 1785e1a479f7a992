//! Cuts the echo of typed input from the lines that show it.

use std::collections::VecDeque;

/// How many lines of a program's own may come between two echoed ones before the rest is no longer expected.
const PATIENCE_LINES: usize = 50;

/// Input whose echo is awaited.
#[derive(Clone, Default)]
pub struct Echo {
    /// What precedes the first line of input. The prompts of later ones are not known.
    prompt: Option<String>,
    lines: VecDeque<String>,
    missed: usize,
}

impl Echo {
    /// `earlier` is what was typed before on the same line.
    pub fn new(prompt: String, input: &str, earlier: Option<Box<Echo>>) -> Echo {
        let mut lines: VecDeque<String> = input.replace("\r\n", "\n").split(['\r', '\n']).map(Into::into).collect();
        let shown = earlier.and_then(|earlier| Some((earlier.prompt?, earlier.lines.into_iter().next()?)));
        let prompt = match shown {
            Some((first_prompt, typed)) if prompt.strip_prefix(&first_prompt) == Some(&typed) => {
                lines[0].insert_str(0, &typed);
                first_prompt
            }
            _ => prompt,
        };
        Echo { prompt: Some(prompt), lines, missed: 0 }
    }

    pub fn is_done(&self) -> bool {
        self.lines.is_empty()
    }

    /// If `line` ends with the next line of input, the length of the prompt before that.
    pub fn find(&mut self, line: &str) -> Option<usize> {
        let before = line.trim_end().strip_suffix(self.lines.front()?.trim_end());
        let found = match self.prompt.take() {
            Some(prompt) => {
                // Read-Host leaves stale copies between the two when its input wraps on the last row.
                let prompt = prompt.trim_end();
                let follows = |before: &&str| before.starts_with(prompt) && (!prompt.is_empty() || before.is_empty());
                let found = before.filter(follows).map(|_| prompt.len());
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
