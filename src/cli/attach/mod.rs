//! `attach`: a session in the person's own terminal, over the socket that a tab uses.

mod review;
mod text;
mod view;
mod window;

use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr},
    pin::pin,
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail};
use awc::ws::{CloseReason, Frame, Message};
use futures_util::{Sink, SinkExt, Stream, StreamExt};
use tokio::{
    sync::mpsc,
    time::{Instant, interval, sleep_until},
};

use self::{view::View, window::Window};
use super::announcement::Announcement;
use crate::{config::Config, id::SessionName, platform, project, web};

/// Ctrl+], as in telnet.
const LEAVE_KEY: u8 = 0x1d;
/// A flood is drawn no more often than a display can show it.
const FRAME_TIME: Duration = Duration::from_millis(16);
/// Asking works alike on every system, where Windows has no signal for a resize.
const MEASURE_INTERVAL: Duration = Duration::from_millis(150);
/// Twice the largest scrollback, which a snapshot holds in one frame.
const MAX_FRAME_BYTES: usize = 128 << 20;
/// Most pastes arrive in one read, and so in one frame.
const KEY_BUFFER_BYTES: usize = 64 << 10;

/// With a `port`, it goes there and not to the home's `serve`, since an `mcp` that is on its own announces nothing.
pub async fn run(config: Config, session: Option<String>, port: Option<u16>) -> Result<()> {
    let session = session.as_deref().map(SessionName::parse).transpose()?;
    Window::check()?;
    let named = port
        .map(|port| (config.settings.server.host.parse().unwrap_or(IpAddr::from(Ipv4Addr::LOCALHOST)), port).into());
    let address: SocketAddr = named.or_else(|| Some(Announcement::find(&config.home)?.address)).context(
        "no `serve` is running; start one, set server.keep_minutes, or name the port of a client's own page with --port",
    )?;
    let client = awc::Client::builder().bearer_auth(web::owners_token(&config.home)).finish();
    let session = match (session, project::own_session_name(&config)) {
        (Some(named), _) => named,
        (None, Ok(own)) if check_access(&client, address, &own).await.is_ok() => own,
        (None, _) => SessionName::main(),
    };
    check_access(&client, address, &session).await?;
    let request = client.ws(format!("ws://{address}/ws?session={session}")).max_frame_size(MAX_FRAME_BYTES);
    let (_, socket) = request.connect().await.map_err(|fault| anyhow!("`serve` refused the socket: {fault}"))?;
    match follow(socket).await? {
        Ending::Left => println!("Left `{session}`, which goes on."),
        Ending::SessionClosed => println!("The session `{session}` was closed."),
        Ending::ServerStopped => println!("`serve` has stopped."),
    }
    Ok(())
}

/// A refused socket gives no reason, and this route does.
async fn check_access(client: &awc::Client, address: SocketAddr, session: &SessionName) -> Result<()> {
    let request = client.get(format!("http://{address}/access?session={session}"));
    let mut response = request.send().await.map_err(|fault| anyhow!("`serve` does not answer: {fault}"))?;
    match response.json::<serde_json::Value>().await?["error"].as_str() {
        Some(reason) => bail!("{reason}"),
        None => Ok(()),
    }
}

enum Ending {
    Left,
    SessionClosed,
    ServerStopped,
}

/// Has the person's terminal until it returns.
async fn follow<E: std::error::Error + Send + Sync + 'static>(
    mut socket: impl Stream<Item = Result<Frame, E>> + Sink<Message, Error = E> + Unpin,
) -> Result<Ending> {
    let mut signal = pin!(platform::shutdown_signal());
    // Polled once before the terminal changes, so that no signal can end us with it changed.
    if futures_util::FutureExt::now_or_never(&mut signal).is_some() {
        return Ok(Ending::Left);
    }
    let mut window = Window::open()?;
    let (mut view, mut keyboard) = (View::new(window.size), read_keyboard());
    let (mut measuring, mut next_frame, mut changed) = (interval(MEASURE_INTERVAL), Instant::now(), false);
    socket.send(view.resize(window.size)).await?;
    loop {
        tokio::select! {
            biased;
            () = &mut signal => return Ok(Ending::Left),
            keys = keyboard.recv() => {
                let Some(keys) = keys else { return Ok(Ending::Left) };
                let leaves = memchr::memchr(LEAVE_KEY, &keys);
                let typed = &keys[..leaves.unwrap_or(keys.len())];
                for message in if typed.is_empty() { Vec::new() } else { view.press(typed) } {
                    socket.send(message).await?;
                }
                if leaves.is_some() {
                    return Ok(Ending::Left);
                }
            }
            _ = measuring.tick() => {
                if !window.measure() {
                    continue;
                }
                socket.send(view.resize(window.size)).await?;
            }
            () = sleep_until(next_frame), if changed => {
                let (scrolled, picture) = view.picture();
                window.draw(&scrolled, picture)?;
                (next_frame, changed) = (Instant::now() + FRAME_TIME, false);
                continue;
            }
            frame = socket.next() => match frame.and_then(Result::ok).context("the connection to `serve` was lost")? {
                Frame::Binary(bytes) => view.receive_bytes(&bytes),
                Frame::Text(json) if view.receive_json(&json) => window.ring()?,
                Frame::Ping(bytes) => socket.send(Message::Pong(bytes)).await?,
                Frame::Close(reason) => return ending(reason),
                _ => {}
            },
        }
        changed = true;
    }
}

fn ending(reason: Option<CloseReason>) -> Result<Ending> {
    use crate::actors::CloseCause::{ServerStopping, SessionClosed};
    let CloseReason { code, description } = reason.context("`serve` closed the connection")?;
    match u16::from(code) {
        code if code == SessionClosed as u16 => Ok(Ending::SessionClosed),
        code if code == ServerStopping as u16 => Ok(Ending::ServerStopped),
        code => bail!("`serve` closed the connection: {}", description.unwrap_or_else(|| format!("code {code}"))),
    }
}

/// The channel closes when the terminal has gone.
fn read_keyboard() -> mpsc::Receiver<Vec<u8>> {
    let (sender, keys) = mpsc::channel(1);
    std::thread::spawn(move || {
        let mut buffer = vec![0; KEY_BUFFER_BYTES];
        while let Ok(length @ 1..) = platform::read_keys(&mut buffer)
            && sender.blocking_send(buffer[..length].to_vec()).is_ok()
        {}
    });
    keys
}
