//! The routes that reach a shell.

use std::convert::Infallible;

use actix::Addr;
use actix_web::{HttpRequest, HttpResponse, web};
use bytes::Bytes;
use futures_util::FutureExt;
use serde_json::json;

use super::{
    access::Access,
    gate::{self, Ticket},
    ws_client::WsClient,
};
use crate::{
    actors::Hub,
    caller::{Caller, Client},
    tools::{MAX_CALL_BYTES, PostedCall},
};

pub fn routes(app: &mut web::ServiceConfig) {
    app.app_data(web::JsonConfig::default().limit(MAX_CALL_BYTES).content_type_required(false))
        .route("/ws", web::get().to(socket))
        .route("/access", web::get().to(access))
        .route("/call", web::post().to(call));
}

async fn socket(
    hub: web::Data<Hub>,
    access: web::Data<Addr<Access>>,
    request: HttpRequest,
    ticket: web::Query<Ticket>,
    frames: web::Payload,
) -> actix_web::Result<HttpResponse> {
    let approvals = hub.approvals.clone();
    gate::admit(&hub, &access, &request, ticket.into_inner(), |admission| WsClient::join(admission, approvals))
        .await?
        .start(&request, frames)
}

/// What `/ws` would say. A page cannot read why its socket was refused.
async fn access(
    hub: web::Data<Hub>,
    access: web::Data<Addr<Access>>,
    request: HttpRequest,
    ticket: web::Query<Ticket>,
) -> actix_web::Result<HttpResponse> {
    let role = gate::admit(&hub, &access, &request, ticket.into_inner(), |admission| admission.role).await?;
    let (scrollback, min_cols) = (hub.config.settings.buffer.max_lines, hub.config.settings.shell.min_cols);
    Ok(HttpResponse::Ok().json(json!({ "role": role, "scrollback": scrollback, "min_cols": min_cols })))
}

/// The head is sent once the call has its place in the order, so that a caller can then send the next.
///
/// The owner's token makes a call the person's. A joined `mcp` gives up those rights, and names its client.
async fn call(hub: web::Data<Hub>, client: Option<web::Query<Client>>, posted: web::Json<PostedCall>) -> HttpResponse {
    let PostedCall { call, caller, project } = posted.into_inner();
    let caller = match client {
        Some(client) => Caller::Ai(Client::new(&client.id, &client.name)),
        None if caller.as_deref() == Some(PostedCall::AI) => Caller::Ai(Client::new("", "")),
        None => Caller::Person,
    };
    let hub = project.map_or_else(|| Hub::clone(&hub), |project| hub.for_project(project));
    let answer = call.run(&hub, caller).map(|answer| Ok::<_, Infallible>(Bytes::from(json!(answer).to_string())));
    HttpResponse::Ok().content_type("application/json").streaming(answer.into_stream())
}
