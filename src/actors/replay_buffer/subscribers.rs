//! A session's tabs, and how far behind each one is. A slow tab never slows the shell: it skips to a snapshot.

use std::collections::HashMap;

use super::protocol::{CloseCause, Delivery, Role};
use crate::id::Serial;

/// The most that may be in flight to one tab, besides its last snapshot.
const WINDOW_BYTES: usize = 4 << 20;
/// A tab acknowledges output in steps of this size, so that a key's echo needs no acknowledgement.
pub const ACK_BYTES: usize = 256 << 10;

pub type Sink = Box<dyn Fn(Delivery) + Send>;

struct Tab {
    role: Role,
    sink: Sink,
    bytes_in_flight: usize,
    window_bytes: usize,
    /// It has missed something, and gets nothing more until its next snapshot.
    behind: bool,
    paused: bool,
}

impl Tab {
    fn send(&mut self, delivery: Delivery) {
        self.behind |= self.paused || self.bytes_in_flight > self.window_bytes;
        if !self.behind {
            self.bytes_in_flight += delivery.cost();
            (self.sink)(delivery);
        }
    }

    fn is_due_a_snapshot(&self) -> bool {
        self.behind && !self.paused && self.bytes_in_flight < ACK_BYTES
    }
}

#[derive(Default)]
pub struct Subscribers {
    tabs: HashMap<Serial, Tab>,
}

impl Subscribers {
    pub fn add(&mut self, id: Serial, role: Role, sink: Sink) {
        self.tabs.insert(id, Tab { role, sink, bytes_in_flight: 0, window_bytes: 0, behind: true, paused: false });
    }

    pub fn remove(&mut self, id: Serial) {
        self.tabs.remove(&id);
    }

    pub fn disconnect(&mut self, cause: CloseCause, wanted: impl Fn(Role) -> bool) {
        self.tabs.extract_if(|_, tab| wanted(tab.role)).for_each(|(_, tab)| (tab.sink)(Delivery::Close(cause)));
    }

    pub fn role(&self, id: Serial) -> Option<Role> {
        self.tabs.get(&id).map(|tab| tab.role)
    }

    /// `make` is called once, and only if someone listens.
    pub fn broadcast(&mut self, wanted: impl Fn(Role) -> bool, make: impl Fn() -> Delivery) {
        let mut made = None;
        for tab in self.tabs.values_mut().filter(|tab| !tab.behind && wanted(tab.role)) {
            tab.send(made.get_or_insert_with(&make).clone());
        }
    }

    pub fn send_to(&mut self, id: Serial, delivery: Delivery) {
        self.tabs.entry(id).and_modify(|tab| tab.send(delivery));
    }

    pub fn acknowledge(&mut self, id: Serial, bytes: usize) {
        self.tabs.entry(id).and_modify(|tab| tab.bytes_in_flight = tab.bytes_in_flight.saturating_sub(bytes));
    }

    pub fn set_paused(&mut self, id: Serial, paused: bool) {
        self.tabs.entry(id).and_modify(|tab| tab.paused = paused);
    }

    pub fn require_snapshots(&mut self, wanted: impl Fn(Role) -> bool) {
        self.tabs.values_mut().filter(|tab| wanted(tab.role)).for_each(|tab| tab.behind = true);
    }

    pub fn is_due_a_snapshot(&self) -> bool {
        self.tabs.values().any(Tab::is_due_a_snapshot)
    }

    pub fn catch_up(&mut self, mut everything: impl FnMut(Role) -> Vec<Delivery>) {
        for tab in self.tabs.values_mut().filter(|tab| tab.is_due_a_snapshot()) {
            let deliveries = everything(tab.role);
            tab.behind = false;
            tab.window_bytes = WINDOW_BYTES + deliveries.iter().map(Delivery::cost).sum::<usize>();
            deliveries.into_iter().for_each(|delivery| tab.send(delivery));
        }
    }
}

impl Drop for Subscribers {
    fn drop(&mut self) {
        self.disconnect(CloseCause::SessionClosed, |_| true);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use bytes::Bytes;

    use super::*;

    #[test]
    fn a_stalled_tab_is_sent_a_bounded_amount_and_then_a_snapshot() {
        let (sink, sent) = mpsc::channel();
        let (mut subscribers, id) = (Subscribers::default(), Serial::next());
        subscribers.add(id, Role::View, Box::new(move |delivery| sink.send(delivery.cost()).unwrap()));
        subscribers.catch_up(|_| Vec::new());
        let chunk = Delivery::Terminal(Bytes::from(vec![b'x'; 1 << 16]));
        (0..1000).for_each(|_| subscribers.broadcast(|_| true, || chunk.clone()));

        let bytes: usize = sent.try_iter().sum();
        assert!((WINDOW_BYTES..=WINDOW_BYTES + chunk.cost()).contains(&bytes));
        assert!(!subscribers.is_due_a_snapshot());
        subscribers.acknowledge(id, bytes);
        assert!(subscribers.is_due_a_snapshot());
    }
}
