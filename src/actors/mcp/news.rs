//! What the AI has yet to be told, and what it was told lately.

use std::collections::VecDeque;

use crate::{
    command::{CommandResult, Finished},
    id::CommandId,
};

/// Twice what a full set of sessions can leave running.
const MAX_FINISHED: usize = 64;
const MAX_NOTICES: usize = 16;
/// Memory for the page's view of what the AI was given: hundreds of full results.
const MAX_GIVEN_BYTES: usize = 2 << 20;
/// What a result is counted as, besides its text.
const RESULT_BYTES: usize = 1024;

#[derive(Default)]
pub struct ServerNews {
    finished: VecDeque<Finished>,
    notices: Vec<String>,
    given: VecDeque<CommandResult>,
    given_bytes: usize,
}

impl ServerNews {
    pub fn new(notices: Vec<String>) -> Self {
        let mut news = Self::default();
        notices.into_iter().for_each(|text| news.add_notice(text));
        news
    }

    pub fn add_finished(&mut self, finished: Finished) {
        if self.finished.len() == MAX_FINISHED {
            self.finished.pop_front();
        }
        self.finished.push_back(finished);
    }

    pub fn add_notice(&mut self, text: String) {
        if self.notices.len() < MAX_NOTICES {
            self.notices.push(text);
        }
    }

    pub fn move_into(&mut self, result: &mut CommandResult) {
        // A result that tells of the command's end itself makes the news needless.
        let told = result.command_id.as_ref().filter(|_| result.exit_code.is_some());
        result.finished = self.finished.drain(..).filter(|finished| Some(&finished.command_id) != told).collect();
        self.notices.drain(..).for_each(|text| result.add_notice(&text));

        self.given_bytes += weight(result);
        self.given.push_back(result.clone());
        while self.given_bytes > MAX_GIVEN_BYTES {
            self.given_bytes -= self.given.pop_front().as_ref().map_or(0, weight);
        }
    }

    pub fn recall(&self, command_id: &CommandId) -> Vec<CommandResult> {
        self.given.iter().filter(|result| result.command_id.as_ref() == Some(command_id)).cloned().collect()
    }
}

fn weight(result: &CommandResult) -> usize {
    RESULT_BYTES + result.output.len() + result.screen.as_ref().map_or(0, String::len)
}
