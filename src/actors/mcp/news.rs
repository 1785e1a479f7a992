//! What each client has yet to be told about the server and its sessions.

use std::collections::VecDeque;

use crate::{
    caller::ClientId,
    command::{CommandResult, Finished},
    per_client::PerClient,
};

/// Twice what a full set of sessions can leave running.
const MAX_FINISHED: usize = 64;
const MAX_NOTICES: usize = 16;

#[derive(Clone, Default)]
struct Unheard {
    finished: VecDeque<Finished>,
    notices: Vec<String>,
}

pub struct ServerNews {
    /// Those from the server's start, which hold for as long as it runs.
    lasting_notices: Vec<String>,
    has_heard_lasting: PerClient<bool>,
    unheard: PerClient<Unheard>,
}

impl ServerNews {
    pub fn new(mut lasting_notices: Vec<String>) -> Self {
        lasting_notices.truncate(MAX_NOTICES);
        Self { lasting_notices, has_heard_lasting: PerClient::default(), unheard: PerClient::default() }
    }

    pub fn add_finished(&mut self, client: &ClientId, finished: Finished) {
        let unheard = &mut self.unheard.get(client).finished;
        if unheard.len() == MAX_FINISHED {
            unheard.pop_front();
        }
        unheard.push_back(finished);
    }

    pub fn add_notice(&mut self, text: String) {
        for unheard in self.unheard.all().filter(|unheard| unheard.notices.len() < MAX_NOTICES) {
            unheard.notices.push(text.clone());
        }
    }

    pub fn move_into(&mut self, client: &ClientId, result: &mut CommandResult) {
        let Unheard { finished, notices } = self.unheard.take(client);
        // A result that tells of the command's end itself makes the news needless.
        let told = result.command_id.as_ref().filter(|_| result.exit_code.is_some());
        result.finished = finished.into_iter().filter(|finished| Some(&finished.command_id) != told).collect();
        if !std::mem::replace(self.has_heard_lasting.get(client), true) {
            self.lasting_notices.iter().for_each(|text| result.add_notice(text));
        }
        notices.iter().for_each(|text| result.add_notice(text));
    }
}
