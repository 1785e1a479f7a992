//! The person's taking control: of one session, or of all of them at once, which pauses the AI.

use std::time::Duration;

use actix::prelude::*;

use super::access::Access;
use crate::{
    actors::{IsPaused, Role, Session},
    command::Holder,
    id::Serial,
};

/// The person keeps control while their last tab is away this long, as it is during a reload.
const RELOAD_TIME: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Control {
    /// The sessions that someone has taken, each with the role of the tab that took it.
    taken: Vec<(Session, Role)>,
    is_paused: bool,
    /// The planned look at whether anyone is left to hand control back.
    check: Option<SpawnHandle>,
}

impl Control {
    /// Hands back the sessions that `which` picks.
    pub fn hand_back(&mut self, which: impl Fn(&Session, Role) -> bool) {
        self.taken.extract_if(.., |(session, role)| which(session, *role)).for_each(|(session, _)| session.hand_back());
    }

    /// A session that opens during a pause is paused too.
    pub fn follow(&mut self, open: &[Session]) {
        self.taken.retain(|(taken, _)| open.iter().any(|session| session.serial == taken.serial));
        open.iter().filter(|_| self.is_paused).for_each(|session| session.set_paused(true));
    }
}

/// A tab's `control` frame.
#[derive(Message)]
#[rtype(result = "()")]
pub struct SetControl {
    pub tab: Serial,
    pub holder: Holder,
    pub all: bool,
}

impl Handler<SetControl> for Access {
    type Result = ();

    fn handle(&mut self, SetControl { tab, holder, all }: SetControl, _: &mut Context<Self>) {
        let Some((session, role)) = self.tab(tab).filter(|(_, role)| *role != Role::View) else { return };
        let (is_owner, takes) = (role == Role::Owner, holder == Holder::Person);
        if is_owner && (all || !takes) {
            self.control.is_paused = takes;
            self.sessions.iter().for_each(|session| session.set_paused(takes));
        }
        if !takes {
            self.control.hand_back(|taken, _| taken.serial == session.serial || (all && is_owner));
        } else if !(all && is_owner) {
            self.control.taken.retain(|(taken, _)| taken.serial != session.serial);
            session.take_control();
            self.control.taken.push((session, role));
        }
    }
}

impl Handler<IsPaused> for Access {
    type Result = bool;

    fn handle(&mut self, _: IsPaused, _: &mut Context<Self>) -> bool {
        self.control.is_paused
    }
}

impl Access {
    /// Control that nobody is left to hand back would lock the AI out for good. A pause is meant to, so it stays.
    pub(super) fn hand_back_if_abandoned(&mut self, context: &mut Context<Self>) {
        if let Some(earlier) = self.control.check.take() {
            context.cancel_future(earlier);
        }
        if self.control.taken.is_empty() {
            return;
        }
        self.control.check = Some(context.run_later(RELOAD_TIME, |access, _| {
            let tabs = access.open_tabs();
            access.control.hand_back(|taken, role| {
                let is_theirs =
                    |(shown, by): &(Serial, Role)| *by == role && (role == Role::Owner || *shown == taken.serial);
                !tabs.iter().any(is_theirs)
            });
        }));
    }
}
