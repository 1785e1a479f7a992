//! The one gate that every request passes: Host, Origin, and then the token.

use actix::{Addr, MailboxError};
use actix_web::{
    HttpRequest, HttpResponse, ResponseError,
    body::{BoxBody, MessageBody},
    dev::{ServiceRequest, ServiceResponse},
    http::{StatusCode, header},
    middleware::Next,
    web,
};
use serde::Deserialize;

use super::access::{Access, Admission, Admit, CheckToken, Denial};
use crate::{
    actors::{Hub, Site},
    id::{self, SessionName},
};

pub struct Gate {
    /// Each with its scheme.
    origins: Vec<String>,
    owners_token: String,
    mcp_token: String,
}

#[derive(Debug, thiserror::Error)]
#[error("{1}")]
pub struct Refused(pub StatusCode, pub String);

impl ResponseError for Refused {
    fn error_response(&self) -> HttpResponse {
        HttpResponse::build(self.0).json(serde_json::json!({ "error": self.1 }))
    }
}

impl From<Denial> for Refused {
    fn from(denial: Denial) -> Self {
        let status = match denial {
            Denial::WrongToken => StatusCode::UNAUTHORIZED,
            Denial::OtherSession => StatusCode::FORBIDDEN,
            Denial::NoSession(_) => StatusCode::NOT_FOUND,
            Denial::Full => StatusCode::SERVICE_UNAVAILABLE,
        };
        Self(status, denial.to_string())
    }
}

impl From<MailboxError> for Refused {
    fn from(_: MailboxError) -> Self {
        Self(StatusCode::SERVICE_UNAVAILABLE, "the server is stopping".into())
    }
}

impl Gate {
    pub fn new(site: &Site, mcp_token: String, public_url: Option<String>) -> Self {
        // A browser leaves out the default port.
        let own = [format!("localhost:{}", site.address.port()), site.address.to_string()];
        let own = own.map(|host| format!("http://{}", host.strip_suffix(":80").unwrap_or(&host)));
        Self { origins: own.into_iter().chain(public_url).collect(), owners_token: site.token.clone(), mcp_token }
    }

    fn check(&self, request: &HttpRequest) -> Result<(), Refused> {
        let given = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default().to_lowercase());
        let host = given(header::HOST).unwrap_or_default();
        if !self.origins.iter().any(|origin| origin.split_once("://").is_some_and(|(_, known)| known == host)) {
            return Err(Refused(
                StatusCode::FORBIDDEN,
                "this Host is not ours; behind a proxy, set server.public_url".into(),
            ));
        }
        if given(header::ORIGIN).is_some_and(|origin| !self.origins.contains(&origin)) {
            return Err(Refused(StatusCode::FORBIDDEN, "a page from another origin may not use this terminal".into()));
        }
        // The page's files are public, and the routes of a tab go through `admit`, which knows guests too.
        let path = request.match_info().as_str();
        let open = matches!(path, "/" | "/ws" | "/access") || path.starts_with("/static/");
        let is_mcp_client = matches!(path, "/mcp" | "/mcp/") && id::same_token(bearer(request), &self.mcp_token);
        if open || is_mcp_client || id::same_token(bearer(request), &self.owners_token) {
            Ok(())
        } else {
            Err(Denial::WrongToken.into())
        }
    }
}

pub async fn guard(
    gate: web::Data<Gate>,
    request: ServiceRequest,
    next: Next<impl MessageBody + 'static>,
) -> actix_web::Result<ServiceResponse<BoxBody>> {
    match gate.check(request.request()) {
        Ok(()) => Ok(next.call(request).await?.map_into_boxed_body()),
        Err(refused) => Ok(request.into_response(refused.error_response())),
    }
}

fn bearer(request: &HttpRequest) -> &str {
    let value = request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
    value
        .and_then(|value| value.split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map_or("", |(_, token)| token)
}

#[derive(Deserialize)]
pub struct Ticket {
    #[serde(default)]
    session: SessionName,
    /// A page cannot set a header on a WebSocket.
    token: Option<String>,
}

/// Lets a tab into one session, as its token allows.
pub async fn admit<T: Send + 'static>(
    hub: &Hub,
    access: &Addr<Access>,
    request: &HttpRequest,
    Ticket { session, token }: Ticket,
    enter: impl FnOnce(Admission) -> T + Send + 'static,
) -> Result<T, Refused> {
    let token = token.unwrap_or_else(|| bearer(request).to_owned());
    // Checked first, since asking for `main` opens it.
    access.send(CheckToken(token.clone(), session.clone())).await??;
    let session = hub.session(session).await.map_err(|fault| Denial::NoSession(fault.to_string()))?;
    Ok(access.send(Admit { token, session, enter: Box::new(enter) }).await??)
}
