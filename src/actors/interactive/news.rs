//! What happened in a session since the AI's last result, unasked.

use std::collections::VecDeque;

use crate::command::{CommandResult, PersonCommand};

/// More would crowd out the result; the history has the rest.
const MAX_PERSON_COMMANDS: usize = 20;
const MAX_NOTICES: usize = 8;

#[derive(Default)]
pub struct News {
    person_commands: VecDeque<PersonCommand>,
    left_out: usize,
    notices: Vec<String>,
}

impl News {
    pub fn add_person_command(&mut self, command: PersonCommand) {
        if self.person_commands.len() == MAX_PERSON_COMMANDS {
            self.person_commands.pop_front();
            self.left_out += 1;
        }
        self.person_commands.push_back(command);
    }

    pub fn add_notice(&mut self, text: String) {
        if self.notices.len() < MAX_NOTICES && !self.notices.contains(&text) {
            self.notices.push(text);
        }
    }

    pub fn move_into(&mut self, result: &mut CommandResult) {
        let Self { person_commands, left_out, notices } = std::mem::take(self);
        result.person_commands = person_commands.into();
        notices.iter().for_each(|text| result.add_notice(text));
        if left_out > 0 {
            result
                .add_notice(&format!("The person ran {left_out} more commands before these; see get_command_history."));
        }
    }
}
