//! What happened in a session since each client's last result, unasked.

use std::collections::VecDeque;

use crate::{
    caller::ClientId,
    command::{CommandResult, PersonCommand},
    per_client::PerClient,
};

/// More would crowd out the result; the history has the rest.
const MAX_PERSON_COMMANDS: usize = 20;
const MAX_NOTICES: usize = 8;

#[derive(Default)]
pub struct News(PerClient<Unheard>);

impl News {
    /// All news from now on concerns this client too.
    pub fn subscribe(&mut self, client: &ClientId) {
        self.0.get(client);
    }

    pub fn add_person_command(&mut self, command: PersonCommand) {
        self.0.all().for_each(|unheard| unheard.add_person_command(command.clone()));
    }

    pub fn add_notice(&mut self, text: String) {
        self.0.all().for_each(|unheard| unheard.add_notice(text.clone()));
    }

    pub fn move_into(&mut self, client: &ClientId, result: &mut CommandResult) {
        self.0.take(client).move_into(result);
    }
}

#[derive(Clone, Default)]
struct Unheard {
    person_commands: VecDeque<PersonCommand>,
    left_out: usize,
    notices: Vec<String>,
}

impl Unheard {
    fn add_person_command(&mut self, command: PersonCommand) {
        if self.person_commands.len() == MAX_PERSON_COMMANDS {
            self.person_commands.pop_front();
            self.left_out += 1;
        }
        self.person_commands.push_back(command);
    }

    fn add_notice(&mut self, text: String) {
        if self.notices.len() < MAX_NOTICES && !self.notices.contains(&text) {
            self.notices.push(text);
        }
    }

    fn move_into(self, result: &mut CommandResult) {
        let Self { person_commands, left_out, notices } = self;
        result.person_commands = person_commands.into();
        notices.iter().for_each(|text| result.add_notice(text));
        if left_out > 0 {
            result
                .add_notice(&format!("The person ran {left_out} more commands before these; see get_command_history."));
        }
    }
}
