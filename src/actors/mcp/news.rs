//! What the AI has yet to be told.

use std::collections::VecDeque;

use crate::command::{CommandResult, Finished};

/// Twice what a full set of sessions can leave running.
const MAX_FINISHED: usize = 64;
const MAX_NOTICES: usize = 16;

#[derive(Default)]
pub struct ServerNews {
    finished: VecDeque<Finished>,
    notices: Vec<String>,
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
    }
}
