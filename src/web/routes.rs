//! The routes that reach a shell.

use std::convert::Infallible;

use actix_web::{HttpRequest, HttpResponse, web};
use bytes::Bytes;
use serde_json::json;

use super::{
    gate::{self, Ticket},
    ws_client::WsClient,
};
use crate::{
    actors::Hub,
    tools::{MAX_CALL_BYTES, ToolCall},
};

pub fn routes(app: &mut web::ServiceConfig) {
    app.app_data(web::JsonConfig::default().limit(MAX_CALL_BYTES).content_type_required(false))
        .route("/ws", web::get().to(socket))
        .route("/access", web::get().to(access))
        .route("/call", web::post().to(call));
}

async fn socket(
    hub: web::Data<Hub>,
    request: HttpRequest,
    ticket: web::Query<Ticket>,
    frames: web::Payload,
) -> actix_web::Result<HttpResponse> {
    gate::admit(&hub, &request, ticket.into_inner(), WsClient::join).await?.start(&request, frames)
}

/// What `/ws` would say. A page cannot read why its socket was refused.
async fn access(
    hub: web::Data<Hub>,
    request: HttpRequest,
    ticket: web::Query<Ticket>,
) -> actix_web::Result<HttpResponse> {
    let role = gate::admit(&hub, &request, ticket.into_inner(), |admission| admission.role).await?;
    let (scrollback, min_cols) = (hub.config.settings.buffer.max_lines, hub.config.settings.shell.min_cols);
    Ok(HttpResponse::Ok().json(json!({ "role": role, "scrollback": scrollback, "min_cols": min_cols })))
}

/// The head is sent once the call has been taken, so that a caller can keep its calls in order.
async fn call(hub: web::Data<Hub>, call: web::Json<ToolCall>) -> HttpResponse {
    let answer = async move {
        let answer = call.into_inner().run(&hub).await;
        Ok::<_, Infallible>(Bytes::from(json!(answer).to_string()))
    };
    HttpResponse::Ok().content_type("application/json").streaming(futures_util::stream::once(answer))
}
