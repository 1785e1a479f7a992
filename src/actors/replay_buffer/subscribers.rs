//! A session's tabs, and how far behind each one is. A slow tab never slows the shell: it skips to a snapshot.

use std::collections::HashMap;

use super::protocol::{CloseCause, Delivery, Role};
use crate::id::Serial;

/// What may be on its way to one tab, besides its last snapshot.
const WINDOW_BYTES: usize = 4 << 20;
/// A tab tells what it has taken in steps of this, so that a key's echo costs no answer.
pub const RECEIPT_BYTES: usize = 256 << 10;

pub type Outlet = Box<dyn Fn(Delivery) + Send>;

struct Tab {
    role: Role,
    outlet: Outlet,
    on_its_way: usize,
    allowed: usize,
    /// It has missed something, and gets nothing more until its next snapshot.
    behind: bool,
    paused: bool,
}

impl Tab {
    fn send(&mut self, delivery: Delivery) {
        self.behind |= self.paused || self.on_its_way > self.allowed;
        if !self.behind {
            self.on_its_way += delivery.weight();
            (self.outlet)(delivery);
        }
    }

    fn is_due_a_snapshot(&self) -> bool {
        self.behind && !self.paused && self.on_its_way < RECEIPT_BYTES
    }
}

#[derive(Default)]
pub struct Subscribers {
    tabs: HashMap<Serial, Tab>,
}

impl Subscribers {
    pub fn add(&mut self, id: Serial, role: Role, outlet: Outlet) {
        self.tabs.insert(id, Tab { role, outlet, on_its_way: 0, allowed: 0, behind: true, paused: false });
    }

    pub fn remove(&mut self, id: Serial) {
        self.tabs.remove(&id);
    }

    pub fn dismiss(&mut self, cause: CloseCause, whom: impl Fn(Role) -> bool) {
        self.tabs.extract_if(|_, tab| whom(tab.role)).for_each(|(_, tab)| (tab.outlet)(Delivery::Close(cause)));
    }

    pub fn role(&self, id: Serial) -> Option<Role> {
        self.tabs.get(&id).map(|tab| tab.role)
    }

    pub fn anyone_may_act(&self) -> bool {
        self.tabs.values().any(|tab| tab.role != Role::View)
    }

    /// `make` is called once, and only if someone listens.
    pub fn tell(&mut self, whom: impl Fn(Role) -> bool, make: impl Fn() -> Delivery) {
        let mut made = None;
        for tab in self.tabs.values_mut().filter(|tab| !tab.behind && whom(tab.role)) {
            tab.send(made.get_or_insert_with(&make).clone());
        }
    }

    pub fn tell_one(&mut self, id: Serial, delivery: Delivery) {
        self.tabs.entry(id).and_modify(|tab| tab.send(delivery));
    }

    pub fn note_receipt(&mut self, id: Serial, bytes: usize) {
        self.tabs.entry(id).and_modify(|tab| tab.on_its_way = tab.on_its_way.saturating_sub(bytes));
    }

    pub fn set_paused(&mut self, id: Serial, paused: bool) {
        self.tabs.entry(id).and_modify(|tab| tab.paused = paused);
    }

    pub fn leave_all_behind(&mut self) {
        self.tabs.values_mut().for_each(|tab| tab.behind = true);
    }

    pub fn is_due_a_snapshot(&self) -> bool {
        self.tabs.values().any(Tab::is_due_a_snapshot)
    }

    pub fn catch_up(&mut self, mut everything: impl FnMut(Role) -> Vec<Delivery>) {
        for tab in self.tabs.values_mut().filter(|tab| tab.is_due_a_snapshot()) {
            let deliveries = everything(tab.role);
            tab.behind = false;
            tab.allowed = WINDOW_BYTES + deliveries.iter().map(Delivery::weight).sum::<usize>();
            deliveries.into_iter().for_each(|delivery| tab.send(delivery));
        }
    }
}

impl Drop for Subscribers {
    fn drop(&mut self) {
        self.dismiss(CloseCause::SessionClosed, |_| true);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use bytes::Bytes;

    use super::*;

    #[test]
    fn a_stalled_tab_is_sent_a_bounded_amount_and_then_a_snapshot() {
        let (outlet, sent) = mpsc::channel();
        let (mut subscribers, id) = (Subscribers::default(), Serial::next());
        subscribers.add(id, Role::View, Box::new(move |delivery| outlet.send(delivery.weight()).unwrap()));
        subscribers.catch_up(|_| Vec::new());
        let chunk = Delivery::Terminal(Bytes::from(vec![b'x'; 1 << 16]));
        (0..1000).for_each(|_| subscribers.tell(|_| true, || chunk.clone()));

        let bytes: usize = sent.try_iter().sum();
        assert!((WINDOW_BYTES..=WINDOW_BYTES + chunk.weight()).contains(&bytes));
        assert!(!subscribers.is_due_a_snapshot());
        subscribers.note_receipt(id, bytes);
        assert!(subscribers.is_due_a_snapshot());
    }
}
