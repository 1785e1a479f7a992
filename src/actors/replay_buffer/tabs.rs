//! The `ReplayBuffer`'s side of a tab: joining, what it asks for, and catching up.

use std::time::{Duration, Instant};

use actix::prelude::*;
use bytes::Bytes;

use super::{
    FromTab, ReplayBuffer,
    protocol::{CloseCause, Delivery, Role, ToTab},
    subscribers::{ACK_BYTES, Sink},
};
use crate::{
    actors::{
        interactive::PersonActed,
        pty_session::Resize,
        status::{CommandNote, Status},
    },
    id::Serial,
    secrets::Secrets,
    terminal::Size,
};

/// A snapshot takes the session's time, so a dragged window or a flood gets one only this often.
const SNAPSHOT_INTERVAL: Duration = Duration::from_millis(150);
/// A masked tab gets a snapshot for every change, so its snapshots are short.
const MASKED_LINES: usize = 300;

/// One tab's connection to its session. Dropping it unsubscribes.
pub struct TabLink {
    id: Serial,
    replay: Addr<ReplayBuffer>,
    unacknowledged: usize,
}

impl TabLink {
    pub(in crate::actors) fn join(replay: Addr<ReplayBuffer>, role: Role, sink: Sink) -> Self {
        let id = Serial::next();
        replay.do_send(Tabs::Join(id, role, sink));
        Self { id, replay, unacknowledged: 0 }
    }

    /// Call for each delivery once it has been passed on.
    pub fn note_taken(&mut self, delivery: &Delivery) {
        self.unacknowledged += delivery.cost();
        if self.unacknowledged >= ACK_BYTES {
            self.replay.do_send(Tabs::Ack(self.id, std::mem::take(&mut self.unacknowledged)));
        }
    }

    /// Resolves once the session has taken it, so that a tab cannot pile up messages.
    pub fn tell(&self, message: FromTab) -> impl Future<Output = ()> + use<> {
        let sent = self.replay.send(Tabs::Message(self.id, message));
        async { sent.await.unwrap_or_default() }
    }
}

impl Drop for TabLink {
    fn drop(&mut self) {
        self.replay.do_send(Tabs::Leave(self.id));
    }
}

#[derive(Message)]
#[rtype(result = "()")]
pub enum Tabs {
    Join(Serial, Role, Sink),
    Message(Serial, FromTab),
    Ack(Serial, usize),
    Leave(Serial),
    DisconnectGuests,
    /// The server is stopping, so the tabs should wait for the next one.
    DisconnectAll,
}

impl Handler<Tabs> for ReplayBuffer {
    type Result = ();

    fn handle(&mut self, message: Tabs, context: &mut Context<Self>) {
        match message {
            Tabs::Join(id, role, sink) => {
                self.subscribers.add(id, role, sink);
                self.send_snapshots();
            }
            Tabs::Message(id, message) => {
                if let Err(fault) = self.handle_tab_message(id, message) {
                    self.subscribers.send_to(id, ToTab::Error { message: &format!("{fault:#}") }.into());
                }
            }
            Tabs::Ack(id, bytes) => self.subscribers.acknowledge(id, bytes),
            Tabs::Leave(id) => self.subscribers.remove(id),
            Tabs::DisconnectAll => self.subscribers.disconnect(CloseCause::ServerStopping, |_| true),
            Tabs::DisconnectGuests => self.subscribers.disconnect(CloseCause::Revoked, |role| role != Role::Owner),
        }
        self.plan_snapshots(context);
    }
}

impl ReplayBuffer {
    fn handle_tab_message(&mut self, id: Serial, message: FromTab) -> anyhow::Result<()> {
        // A revoked tab has no role, so messages that it had already sent are ignored.
        let may_act = self.subscribers.role(id).is_some_and(|role| role != Role::View);
        match message {
            FromTab::Pause => self.subscribers.set_paused(id, true),
            FromTab::Resume => self.subscribers.set_paused(id, false),
            // The tab's `WsClient` answers, since nothing is sent from here to a tab that is behind.
            FromTab::Ping => {}
            FromTab::Unreadable(reason) => anyhow::bail!(reason),
            FromTab::Approve(_) => {}
            _ if !may_act => {}
            FromTab::Resize { cols, rows } => {
                let Size { cols, rows } = Size::new(cols, rows)?;
                self.pty.do_send(Resize(Size { cols: cols.max(self.config.settings.shell.min_cols), rows }));
            }
            FromTab::Offer { text, replace } => {
                self.config.secrets.refuse_placeholder(&text)?;
                self.next.do_send(PersonActed::Offered { text, replace });
            }
            FromTab::Keys(keys) => self.next.do_send(PersonActed::Typed(keys)),
            FromTab::Interrupt => self.next.do_send(PersonActed::Interrupted),
            // It concerns more than this session, so the tab gives it to `Access`.
            FromTab::Control { .. } => {}
        }
        Ok(())
    }

    pub(super) fn plan_snapshots(&mut self, context: &mut Context<Self>) {
        if self.snapshot_planned || !self.subscribers.is_due_a_snapshot() {
            return;
        }
        self.snapshot_planned = true;
        context.run_later(SNAPSHOT_INTERVAL.saturating_sub(self.snapshot_at.elapsed()), |actor, _| {
            actor.snapshot_planned = false;
            actor.send_snapshots();
        });
    }

    fn send_snapshots(&mut self) {
        let (replay, secrets) = (self.config.settings.server.replay(), &self.config.secrets);
        let (mut whole, mut masked) = (None, None);
        self.subscribers.catch_up(|role| {
            // In one message, so that the page can draw its end first.
            let snapshot: &mut Bytes = match role.is_masked(secrets) {
                true => masked.get_or_insert_with(|| self.screen.masked_snapshot(replay, MASKED_LINES).into()),
                false => whole.get_or_insert_with(|| self.screen.snapshot(replay).into()),
            };
            let size = ToTab::Size { cols: self.size.cols, rows: self.size.rows };
            let mut deliveries = vec![size.into(), Delivery::Terminal(snapshot.clone())];
            deliveries.extend(self.status.iter().map(|status| status_for(role, status, secrets)));
            deliveries.push(commands_for(role, &self.commands));
            deliveries.extend((role == Role::Owner).then(|| ToTab::Sessions { sessions: &self.roster }.into()));
            deliveries
        });
        self.snapshot_at = Instant::now();
    }
}

/// A guest sees no history, so not the text of commands either.
pub fn commands_for<'a>(role: Role, notes: impl IntoIterator<Item = &'a CommandNote>) -> Delivery {
    let mut commands: Vec<CommandNote> = notes.into_iter().cloned().collect();
    commands.iter_mut().filter(|_| role != Role::Owner).for_each(|note| note.command.clear());
    ToTab::Commands { commands }.into()
}

pub fn status_for(role: Role, status: &Status, secrets: &Secrets) -> Delivery {
    if !role.is_masked(secrets) {
        return ToTab::Status(status).into();
    }
    let mut message = serde_json::json!(ToTab::Status(status));
    secrets.mask_json(&mut message);
    Delivery::Json(message.to_string().into())
}
