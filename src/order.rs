//! The order in which one client's calls take effect. Models send several calls at once, and expect them to act
//! one after another. `docs/tools.md` has the rules, under "Order".

use crate::{
    caller::Caller,
    id::{Serial, SessionName},
};

/// Calls that one client may have open at once.
const MAX_OPEN_CALLS: usize = 1024;

/// What a call is, as far as its order goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Runs a command or script in a session, or opens the session.
    Command,
    /// Runs a command in a process of its own.
    OneShot,
    /// Reads or writes a file.
    File,
    /// Types into the running command, or changes its terminal.
    Input,
    Interrupt,
    /// Waits for the running command's output.
    Wait,
    /// Restarts or closes a session.
    Reset,
    /// Changes the saved scripts or the conversation.
    Store,
    /// Only reports how things stand.
    Status,
}

/// How far a call has come. An answered call has left the queue, which is past all of these.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Progress {
    Queued,
    HasTurn,
    /// Its command has started, or its input has been handed to the session.
    Started,
}

/// A call's place in the order.
#[derive(Clone, Debug)]
pub struct Slot {
    pub kind: Kind,
    /// `None` for a call that concerns every session, or none.
    pub session: Option<SessionName>,
}

/// What a call needs from an earlier one before its own turn.
#[derive(PartialEq)]
enum Needs {
    Nothing,
    Start,
    Answer,
}

impl Slot {
    pub fn of(kind: Kind, session: &SessionName) -> Self {
        Self { kind, session: Some(session.clone()) }
    }

    pub fn anywhere(kind: Kind) -> Self {
        Self { kind, session: None }
    }

    fn shares_session_with(&self, other: &Self) -> bool {
        self.session.is_none() || other.session.is_none() || self.session == other.session
    }

    fn needs(&self, earlier: &Self) -> Needs {
        use Kind::*;
        match (self.kind, earlier.kind) {
            // Files, scripts and the conversation are common to all sessions.
            (Command | OneShot | File | Input, File) | (File, OneShot) => Needs::Answer,
            (Command | OneShot | Store | Status, Store) => Needs::Answer,
            (Store, Command | OneShot) => Needs::Start,
            (_, OneShot | Store | Status) | (OneShot | Store, _) => Needs::Nothing,
            _ if !self.shares_session_with(earlier) => Needs::Nothing,

            (_, Reset) | (Reset | Status, File) => Needs::Answer,
            (Command | File, Command | Input | Interrupt) | (Reset, Command) => Needs::Answer,
            // A write that waits for a stuck command must not keep Ctrl+C from that command.
            (_, File) => Needs::Nothing,
            _ => Needs::Start,
        }
    }
}

struct Entry<T> {
    id: Serial,
    caller: Caller,
    slot: Slot,
    progress: Progress,
    payload: T,
}

impl<T> Entry<T> {
    fn waits_for(&self, earlier: &Self) -> bool {
        self.caller == earlier.caller
            && match self.slot.needs(&earlier.slot) {
                Needs::Nothing => false,
                Needs::Start => earlier.progress < Progress::Started,
                Needs::Answer => true,
            }
    }
}

/// The calls that have not been answered, oldest first. `T` is the handle by which a call is told of its turn.
pub struct CallQueue<T> {
    entries: Vec<Entry<T>>,
}

impl<T> CallQueue<T> {
    pub fn new() -> Self {
        Self { entries: Vec::new() }
    }

    /// Gives the payload back, with the limit, if the caller has too many calls open.
    pub fn push(&mut self, id: Serial, caller: Caller, slot: Slot, payload: T) -> Result<(), (T, usize)> {
        if self.entries.iter().filter(|entry| entry.caller == caller).count() >= MAX_OPEN_CALLS {
            return Err((payload, MAX_OPEN_CALLS));
        }
        self.entries.push(Entry { id, caller, slot, progress: Progress::Queued, payload });
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn note_start(&mut self, id: Serial) {
        self.entries.iter_mut().filter(|entry| entry.id == id).for_each(|entry| entry.progress = Progress::Started);
    }

    /// The call was answered or cancelled.
    pub fn remove(&mut self, id: Serial) {
        self.entries.retain(|entry| entry.id != id);
    }

    /// Gives the turn to each call that no longer waits for an earlier one.
    pub fn grant_turns(&mut self, mut grant: impl FnMut(&T)) {
        for index in 0..self.entries.len() {
            let (earlier, [entry, ..]) = self.entries.split_at_mut(index) else { continue };
            if entry.progress == Progress::Queued && !earlier.iter().any(|earlier| entry.waits_for(earlier)) {
                entry.progress = Progress::HasTurn;
                grant(&entry.payload);
            }
        }
    }

    /// Takes out the calls that a restart or close has given up waiting for, so that none of them acts after it.
    pub fn cut_short_before(&mut self, id: Serial) -> Vec<T> {
        let Some(index) = self.entries.iter().position(|entry| entry.id == id) else { return Vec::new() };
        let (caller, slot) = (self.entries[index].caller.clone(), self.entries[index].slot.clone());
        let is_in_the_way = |entry: &mut Entry<T>| {
            entry.caller == caller && slot.needs(&entry.slot) != Needs::Nothing && {
                entry.progress == Progress::Queued || entry.slot.kind == Kind::Command
            }
        };
        self.entries.extract_if(..index, is_in_the_way).map(|entry| entry.payload).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, sample::select};

    use super::{Kind::*, *};
    use crate::{caller::Client, terminal::tests::seeded};

    /// A queue whose payloads are the calls' numbers.
    struct Calls {
        queue: CallQueue<usize>,
        ids: Vec<Serial>,
    }

    impl Calls {
        fn sent(calls: &[(Kind, &str)]) -> Self {
            let (mut queue, ids) = (CallQueue::new(), Vec::from_iter(calls.iter().map(|_| Serial::next())));
            for (number, (kind, session)) in calls.iter().enumerate() {
                let slot = Slot { kind: *kind, session: SessionName::parse(session).ok() };
                queue.push(ids[number], Caller::Person, slot, number).unwrap();
            }
            Self { queue, ids }
        }

        fn granted(&mut self) -> Vec<usize> {
            let mut granted = Vec::new();
            self.queue.grant_turns(|number| granted.push(*number));
            granted
        }
    }

    #[test]
    fn input_waits_for_a_commands_start_and_a_write_for_its_answer() {
        let mut calls = Calls::sent(&[(Command, "a"), (Input, "a"), (File, "a"), (Interrupt, "a")]);
        assert_eq!(calls.granted(), [0]);
        calls.queue.note_start(calls.ids[0]);
        assert_eq!(calls.granted(), [1]);
        calls.queue.remove(calls.ids[1]);
        assert_eq!(calls.granted(), [3]);
        calls.queue.remove(calls.ids[0]);
        assert_eq!(calls.granted(), [2]);
    }

    #[test]
    fn a_poll_holds_up_no_command_once_it_waits() {
        let mut calls = Calls::sent(&[(Wait, "a"), (Command, "a")]);
        assert_eq!(calls.granted(), [0]);
        calls.queue.note_start(calls.ids[0]);
        assert_eq!(calls.granted(), [1]);
    }

    #[test]
    fn other_sessions_one_shots_and_other_clients_go_on_beside_a_command() {
        let mut calls = Calls::sent(&[(Command, "a"), (Command, "b"), (OneShot, ""), (OneShot, "")]);
        let other = Caller::Ai(Client::new("1", "other"));
        calls.queue.push(Serial::next(), other, Slot::of(Command, &SessionName::parse("a").unwrap()), 4).unwrap();
        assert_eq!(calls.granted(), [0, 1, 2, 3, 4]);
    }

    #[test]
    fn a_restart_cuts_short_only_its_own_sessions_earlier_calls() {
        let mut calls = Calls::sent(&[(Command, "a"), (Command, "b"), (File, "a"), (Reset, "a"), (Command, "a")]);
        calls.granted();
        assert_eq!(calls.queue.cut_short_before(calls.ids[3]), [0, 2]);
        assert_eq!(calls.granted(), [3]);
    }

    proptest! {
        #![proptest_config(seeded(300))]

        /// Whichever call with a turn goes next, all get one, and a session's commands and writes keep their order.
        #[test]
        fn commands_and_writes_take_effect_as_if_sent_one_by_one(
            sent in vec((select(vec![Command, OneShot, File, Input, Interrupt, Wait, Reset, Store, Status]), select(vec!["a", "b"])), 1..20),
            choices in vec(any::<usize>(), 40),
        ) {
            let (mut calls, mut open, mut answered) = (Calls::sent(&sent), Vec::new(), Vec::new());
            for choice in choices {
                open.extend(calls.granted().into_iter().map(|number| (number, false)));
                let Some(index) = choice.checked_rem(open.len()) else { break };
                let (number, started) = open.remove(index);
                if started {
                    calls.queue.remove(calls.ids[number]);
                    answered.push(number);
                    continue;
                }
                let changes = |number: usize| matches!(sent[number].0, Command | File | Reset);
                let mut before = (0..number).filter(|earlier| changes(*earlier) && sent[*earlier].1 == sent[number].1);
                prop_assert!(!changes(number) || before.all(|earlier| answered.contains(&earlier)));
                calls.queue.note_start(calls.ids[number]);
                open.push((number, true));
            }
            prop_assert_eq!(answered.len(), sent.len());
        }
    }
}
