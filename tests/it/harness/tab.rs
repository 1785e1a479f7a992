//! A browser tab's socket. It reads only while a test waits on it, and answers no terminal query.

use std::{net::TcpStream, sync::LazyLock};

use regex::Regex;
use serde_json::Value;
use tungstenite::{HandshakeError, Message, WebSocket, client::IntoClientRequest};

use super::PATIENCE;

static ESCAPES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(\x07|\x1b\\)|[()].|[=>78MDc])").unwrap());

/// They come 30 s apart.
const MAX_PINGS: u32 = 3;

pub struct Tab {
    pub socket: WebSocket<TcpStream>,
    /// The terminal bytes so far.
    pub received: Vec<u8>,
    /// The text frames that no test has waited for yet.
    pub messages: Vec<Value>,
    pub close_code: Option<u16>,
    /// The server's pings since its last other frame. They would keep a failing test waiting for ever.
    pings: u32,
}

impl Tab {
    /// `url` is a page's address, with its token. A refusal gives its HTTP status.
    pub fn open(url: &str, session: &str, headers: &[(&'static str, &str)]) -> Result<Self, u16> {
        let parts = Regex::new(r":(\d+)/#token=([^&]*)").unwrap().captures(url).unwrap();
        let (port, token): (u16, _) = (parts[1].parse().unwrap(), &parts[2]);
        let mut request =
            format!("ws://localhost:{port}/ws?session={session}&token={token}").into_client_request().unwrap();
        for (name, value) in [("Origin", format!("http://localhost:{port}").as_str())].iter().chain(headers) {
            request.headers_mut().insert(*name, value.parse().unwrap());
        }
        let stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
        stream.set_nodelay(true).and(stream.set_read_timeout(Some(PATIENCE))).unwrap();
        match tungstenite::client(request, stream) {
            Ok((socket, _)) => {
                Ok(Self { socket, received: Vec::new(), messages: Vec::new(), close_code: None, pings: 0 })
            }
            Err(HandshakeError::Failure(tungstenite::Error::Http(response))) => Err(response.status().as_u16()),
            Err(fault) => panic!("{fault}"),
        }
    }

    pub fn press(&mut self, keys: &str) {
        self.socket.send(Message::binary(keys.to_owned())).unwrap();
    }

    pub fn tell(&mut self, message: Value) {
        self.socket.send(Message::text(message.to_string())).unwrap();
    }

    /// What it has received, without escape sequences.
    pub fn text(&self) -> String {
        ESCAPES.replace_all(&String::from_utf8_lossy(&self.received), "").into_owned()
    }

    /// Reads one frame. False once the socket has closed or stayed silent too long.
    pub fn read(&mut self) -> bool {
        let frame = self.socket.read();
        self.pings = if matches!(frame, Ok(Message::Ping(_))) { self.pings + 1 } else { 0 };
        match frame {
            Ok(Message::Binary(bytes)) => self.received.extend(bytes),
            Ok(Message::Text(text)) => self.messages.push(serde_json::from_str(&text).unwrap()),
            Ok(Message::Close(frame)) => self.close_code = frame.map(|frame| frame.code.into()),
            Ok(_) => {}
            Err(_) => return false,
        }
        self.close_code.is_none() && self.pings < MAX_PINGS
    }

    #[track_caller]
    pub fn sees(&mut self, text: &str) {
        // Looking at the end alone keeps a long stream from being searched again for every frame.
        let mut from = 0;
        while !ESCAPES.replace_all(&String::from_utf8_lossy(&self.received[from..]), "").contains(text) {
            from = self.received.len().saturating_sub(4096);
            assert!(
                self.read(),
                "the tab never showed {text:?}; it ends in {:?}",
                String::from_utf8_lossy(&self.received[from..])
            );
        }
    }

    /// Waits until the last command has ended, and this text has been drawn after it.
    #[track_caller]
    pub fn shows_prompt_with(&mut self, text: &str) {
        let end = memchr::memmem::rfind(&self.received, b"]7770;D;").unwrap();
        self.received.drain(..end - 1);
        self.sees(text);
    }

    /// Waits for a text frame of this type that passes the test, and forgets it and all before it.
    #[track_caller]
    pub fn hears(&mut self, kind: &str, passes: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(at) = self.messages.iter().position(|message| message["type"] == kind && passes(message)) {
                return self.messages.drain(..=at).next_back().unwrap();
            }
            assert!(self.read(), "no such `{kind}` came, only {:?}", self.messages);
        }
    }

    pub fn closes(&mut self) -> Option<u16> {
        while self.read() {}
        self.close_code
    }
}
