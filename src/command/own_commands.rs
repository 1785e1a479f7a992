//! Each client's last command in a session, so that none is given another's exit code for its own.

use super::Outcome;
use crate::{caller::ClientId, id::CommandId, per_client::PerClient};

#[derive(Clone)]
struct Ended {
    outcome: Outcome,
    /// The client has had a result with its exit code.
    is_heard: bool,
}

#[derive(Default)]
pub struct OwnCommands {
    /// The AI's command that started last, and whose it is.
    latest: Option<(CommandId, ClientId)>,
    /// Several, while commands run in a shell that another has opened.
    running: Vec<(CommandId, ClientId)>,
    ended: PerClient<Option<Ended>>,
}

impl OwnCommands {
    pub fn note_start(&mut self, id: &CommandId, client: &ClientId) {
        *self.ended.get(client) = None;
        self.latest = Some((id.clone(), client.clone()));
        self.running.extend(self.latest.clone());
    }

    /// Gives the client whose command it was.
    pub fn note_end(&mut self, outcome: &Outcome) -> Option<ClientId> {
        let (_, client) = &*self.latest.insert(self.running.pop_if(|(id, _)| Some(&*id) == outcome.id.as_ref())?);
        *self.ended.get(client) = Some(Ended { outcome: outcome.clone(), is_heard: false });
        Some(client.clone())
    }

    pub fn note_heard(&mut self, client: &ClientId, outcome: &Outcome) {
        self.ended.get(client).iter_mut().for_each(|ended| ended.is_heard |= ended.outcome.id == outcome.id);
    }

    /// How the client's own command ended, if another's has started since and a wait should be about its own.
    /// Once it has heard that, it may follow a command that runs.
    pub fn overtaken(&mut self, client: &ClientId, is_running: bool) -> Option<Outcome> {
        self.latest.as_ref().filter(|(_, owner)| owner != client)?;
        let ended = self.ended.get(client).as_ref().filter(|ended| !(is_running && ended.is_heard))?;
        Some(ended.outcome.clone())
    }

    pub fn is_anothers(&self, client: &ClientId, outcome: &Outcome) -> bool {
        self.latest.as_ref().is_some_and(|(id, owner)| Some(id) == outcome.id.as_ref() && owner != client)
    }
}
