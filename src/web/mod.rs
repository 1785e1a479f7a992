//! The web server: the page, its socket, and tool calls over HTTP.

mod access;
pub mod assembler;
mod assets;
mod control;
mod gate;
mod routes;
mod token;
mod ws_client;

use std::{
    io,
    net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener},
    sync::Arc,
};

use actix::Addr;
use actix_web::{App, HttpServer, middleware::from_fn, web};
use anyhow::Context;
use rmcp_actix_web::transport::{LocalSessionManager, StreamableHttpService};

pub use self::access::Access;
use self::gate::Gate;
use crate::{
    actors::{Hub, Site},
    config::ServerSettings,
    mcp::Handler,
    tools::MAX_CALL_BYTES,
};

/// How many ports from the wanted one are tried before any free one is taken.
const PORTS_TO_TRY: usize = 50;
/// Far more than the tabs and calls that are allowed.
const MAX_CONNECTIONS: usize = 1024;

/// Starts listening. The server runs until the actix system stops.
fn listen(hub: Hub, access: Addr<Access>) -> anyhow::Result<Site> {
    let settings = &hub.config.settings.server;
    let listener = bind(settings)?;
    let address = listener.local_addr()?;
    let origin = match settings.host.as_str() {
        "localhost" => format!("http://localhost:{}", address.port()),
        _ => format!("http://{address}"),
    };
    let site = Site { origin, token: token::load(&hub.config.home), address };
    let gate = web::Data::new(Gate::new(&site, token::load_for_mcp(&hub.config.home), settings.public_url.clone()));

    let backend = hub.clone();
    let mcp = StreamableHttpService::builder()
        .service_factory(Arc::new(move || Ok(Handler::new(backend.clone()))))
        .session_manager(Arc::new(LocalSessionManager::default()))
        .max_request_body_bytes(MAX_CALL_BYTES)
        // The gate has checked the host, against a list that includes `public_url`.
        .allowed_hosts(Vec::new())
        .build();
    let app = move || {
        App::new()
            .app_data(gate.clone())
            .app_data(web::Data::new(hub.clone()))
            .app_data(web::Data::new(access.clone()))
            .wrap(from_fn(gate::guard))
            .wrap(assets::safety_headers())
            .configure(assets::routes)
            .configure(routes::routes)
            .service(mcp.clone().scope_with_path("/mcp"))
    };
    let server = HttpServer::new(app)
        .workers(1)
        .max_connections(MAX_CONNECTIONS)
        .disable_signals()
        .tcp_nodelay(true)
        // A caller that hangs up has cancelled.
        .h1_allow_half_closed(false)
        .listen(listener)?;
    actix::spawn(server.run());
    tracing::info!("listening on {address}");
    Ok(site)
}

/// The wanted port, or the next free one.
pub fn bind(settings: &ServerSettings) -> anyhow::Result<TcpListener> {
    let host: IpAddr = settings.host.parse().unwrap_or(Ipv4Addr::LOCALHOST.into());
    let ports = (settings.port..=u16::MAX).take(PORTS_TO_TRY).chain([0]);
    let addresses: Vec<SocketAddr> = ports.map(|port| (host, port).into()).collect();
    let bound: io::Result<_> = TcpListener::bind(&addresses[..]);
    bound.with_context(|| format!("could not listen on {host}; check server.host"))
}

/// The owner's token, for a process that joins this home's server.
pub use token::load as owners_token;
