//! One tab: WebSocket frames to messages, and back.
#![allow(deprecated, reason = "actix-web-actors is the project's choice, and stays within this file")]

use std::time::Duration;

use actix::prelude::*;
use actix_web::{HttpRequest, HttpResponse, web};
use actix_web_actors::ws::{self, CloseCode, CloseReason, WebsocketContext};
use futures_util::stream;
use tokio::sync::mpsc::{self, UnboundedReceiver};

use super::access::Admission;
use super::assembler::{Assembler, MAX_MESSAGE_BYTES, TooLarge};
use crate::{
    actors::{Delivery, FromTab, Role, TabLink},
    approvals::{Answer, Approvals},
};

/// Keeps a proxy from closing a quiet socket.
const HEARTBEAT: Duration = Duration::from_secs(30);

pub struct WsClient {
    link: TabLink,
    /// Bounded by the session, which sends only so much ahead of this tab's receipts.
    deliveries: Option<UnboundedReceiver<Delivery>>,
    assembler: Assembler,
    /// Only the owner's tabs have this.
    approvals: Option<Approvals>,
    admission: Admission,
}

impl WsClient {
    pub fn join(admission: Admission, approvals: Approvals) -> Self {
        let (outlet, deliveries) = mpsc::unbounded_channel();
        let link = admission.session.join(admission.role, move |delivery| drop(outlet.send(delivery)));
        if admission.role != Role::View {
            admission.session.wake();
        }
        let approvals = (admission.role == Role::Owner).then_some(approvals);
        Self { approvals, link, deliveries: Some(deliveries), assembler: Assembler::default(), admission }
    }

    pub fn start(self, request: &HttpRequest, frames: web::Payload) -> actix_web::Result<HttpResponse> {
        ws::WsResponseBuilder::new(self, request, frames).frame_size(MAX_MESSAGE_BYTES).start()
    }

    fn pass_on(&mut self, message: FromTab, context: &mut WebsocketContext<Self>) {
        if let FromTab::Control { holder, all } = message {
            return context.wait(self.admission.set_control(holder, all).into_actor(self));
        }
        if let FromTab::Approve(answer) = message {
            return self.approve(answer, context);
        }
        let is_ping = message == FromTab::Ping;
        let taken = self.link.tell(message).into_actor(self);
        context.wait(taken.map(move |(), _, context| {
            if is_ping {
                context.text(r#"{"type":"pong"}"#);
            }
        }));
    }

    fn approve(&mut self, answer: Answer, context: &mut WebsocketContext<Self>) {
        let error = |message: &str| serde_json::json!({ "type": "error", "message": message }).to_string();
        let Some(approvals) = self.approvals.clone() else {
            return context.text(error("only the owner can answer a request for approval"));
        };
        let reply =
            async move { approvals.answer(answer).await.unwrap_or_else(|fault| Some(error(&fault.to_string()))) };
        context.wait(
            reply.into_actor(self).map(|frame, _, context| frame.into_iter().for_each(|frame| context.text(frame))),
        );
    }
}

fn refuse_size(context: &mut WebsocketContext<WsClient>) {
    close(context, Some((CloseCode::Size, "a paste is at most 8 MiB").into()));
}

fn close(context: &mut WebsocketContext<WsClient>, reason: Option<CloseReason>) {
    context.close(reason);
    context.stop();
}

impl Actor for WsClient {
    type Context = WebsocketContext<Self>;

    fn started(&mut self, context: &mut Self::Context) {
        if let Some(mut deliveries) = self.deliveries.take() {
            context.add_stream(stream::poll_fn(move |task| deliveries.poll_recv(task)));
        }
        if let Some(approvals) = &self.approvals {
            context.add_stream(stream::unfold(approvals.feed(), |mut feed| async {
                Some((ApprovalFrame(feed.next().await?), feed))
            }));
        }
        context.run_interval(HEARTBEAT, |_, context| context.ping(b""));
    }
}

impl StreamHandler<Result<ws::Message, ws::ProtocolError>> for WsClient {
    fn handle(&mut self, frame: Result<ws::Message, ws::ProtocolError>, context: &mut Self::Context) {
        match frame {
            Ok(ws::Message::Binary(bytes)) => self.pass_on(FromTab::Keys(bytes), context),
            Ok(ws::Message::Text(text)) => self.pass_on(FromTab::from_json(text.as_bytes()), context),
            Ok(ws::Message::Continuation(piece)) => match self.assembler.add(piece) {
                Ok(whole) => whole.into_iter().for_each(|message| self.pass_on(message, context)),
                Err(TooLarge) => refuse_size(context),
            },
            Ok(ws::Message::Ping(bytes)) => context.pong(&bytes),
            Ok(ws::Message::Pong(_) | ws::Message::Nop) => {}
            Ok(ws::Message::Close(reason)) => close(context, reason),
            Err(ws::ProtocolError::Overflow) => refuse_size(context),
            Err(_) => close(context, Some(CloseCode::Protocol.into())),
        }
    }
}

impl StreamHandler<Delivery> for WsClient {
    fn handle(&mut self, delivery: Delivery, context: &mut Self::Context) {
        self.link.note_taken(&delivery);
        match delivery {
            Delivery::Terminal(bytes) => context.binary(bytes),
            Delivery::Json(json) => context.text(&*json),
            Delivery::Close(cause) => close(context, Some(CloseCode::Other(cause as u16).into())),
        }
    }
}

struct ApprovalFrame(String);

impl StreamHandler<ApprovalFrame> for WsClient {
    fn handle(&mut self, ApprovalFrame(json): ApprovalFrame, context: &mut Self::Context) {
        context.text(json);
    }
}
