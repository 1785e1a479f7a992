//! A call's turn: the `Mcp` actor's side of the [order of calls](crate::order), and the handle that a call holds.

use actix::prelude::*;
use tokio::sync::watch;

use super::Mcp;
use crate::{
    caller::Caller,
    command::StartSignal,
    error::{Error, Result},
    id::Serial,
    order::Slot,
};

#[derive(Clone)]
enum TurnState {
    Queued,
    Granted,
    Refused(Error),
}

/// How the queue reaches a call.
pub struct QueuedCall {
    tool: &'static str,
    state: watch::Sender<TurnState>,
}

/// Dropping it tells the queue that the call has been answered or cancelled.
pub struct Turn {
    id: Serial,
    state: watch::Receiver<TurnState>,
    mcp: Addr<Mcp>,
}

impl Turn {
    /// Joins the queue at once, so that calls stand in the order in which they arrived.
    pub(in crate::actors) fn request(mcp: &Addr<Mcp>, caller: Caller, tool: &'static str, slot: Slot) -> Self {
        let (id, (sender, state)) = (Serial::next(), watch::channel(TurnState::Queued));
        mcp.do_send(Order::Join { id, caller, slot, call: QueuedCall { tool, state: sender } });
        Self { id, state, mcp: mcp.clone() }
    }

    pub async fn granted(&self) -> Result<()> {
        // An error means that the queue has dropped the call, whose last state then says why.
        let _ = self.state.clone().wait_for(|state| !matches!(state, TurnState::Queued)).await;
        self.check()
    }

    /// Fails once a restart or close has cut the call short.
    pub fn check(&self) -> Result<()> {
        match &*self.state.borrow() {
            TurnState::Granted => Ok(()),
            TurnState::Refused(refusal) => Err(refusal.clone()),
            TurnState::Queued => {
                Err(Error::Busy("calls sent before this one are still open, so it was not run".into()))
            }
        }
    }

    /// Lets those calls go on that wait only for this one's start.
    pub fn start_signal(&self) -> StartSignal {
        let (mcp, id) = (self.mcp.clone(), self.id);
        StartSignal::new(move || mcp.do_send(Order::Started(id)))
    }

    /// Refuses the earlier calls that this one has waited for in vain, and gives their tools' names.
    pub async fn cut_short_earlier_calls(&self) -> Result<Vec<&'static str>> {
        Ok(self.mcp.send(CutShort(self.id)).await?)
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.mcp.do_send(Order::Leave(self.id));
    }
}

#[derive(Message)]
#[rtype(result = "()")]
enum Order {
    Join { id: Serial, caller: Caller, slot: Slot, call: QueuedCall },
    Started(Serial),
    Leave(Serial),
}

impl Handler<Order> for Mcp {
    type Result = ();

    fn handle(&mut self, message: Order, _: &mut Context<Self>) {
        self.last_call_at = std::time::Instant::now();
        match message {
            Order::Join { id, caller, slot, call } => {
                if let Err((call, limit)) = self.calls.push(id, caller, slot, call) {
                    call.refuse(Error::Busy(format!("{limit} calls of this client are open; let some finish")));
                }
            }
            Order::Started(id) => self.calls.note_start(id),
            Order::Leave(id) => self.calls.remove(id),
        }
        self.calls.grant_turns(QueuedCall::grant);
    }
}

#[derive(Message)]
#[rtype(result = "Vec<&'static str>")]
struct CutShort(Serial);

impl Handler<CutShort> for Mcp {
    type Result = Vec<&'static str>;

    fn handle(&mut self, CutShort(id): CutShort, _: &mut Context<Self>) -> Self::Result {
        let cut = self.calls.cut_short_before(id);
        let refusal = Error::Refused("the session was restarted or closed first, so this call was not run".into());
        cut.iter().for_each(|call| call.refuse(refusal.clone()));
        self.calls.grant_turns(QueuedCall::grant);
        cut.iter().map(|call| call.tool).collect()
    }
}

impl QueuedCall {
    fn grant(&self) {
        self.state.send_replace(TurnState::Granted);
    }

    fn refuse(&self, refusal: Error) {
        self.state.send_replace(TurnState::Refused(refusal));
    }
}
