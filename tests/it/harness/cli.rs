//! The commands that a person types: those that end by themselves, and `serve`.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Stdio},
};

use serde_json::Value;

use super::{PATIENCE, Terminal};

impl Terminal {
    /// Standard output of a command that must succeed.
    #[track_caller]
    pub fn prints(&self, args: &[&str]) -> String {
        let output = self.command(args).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// Both streams of a command that must exit with 1.
    #[track_caller]
    pub fn fails(&self, args: &[&str]) -> Value {
        let output = self.command(args).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{output:?}");
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap().into()
    }
}

/// A running `serve`, which is killed on drop.
pub struct Serve {
    pub child: Child,
    pub url: String,
}

/// An HTTP answer, with the JSON-RPC messages of its body.
pub struct Reply {
    pub status: u16,
    pub session: Option<String>,
    pub messages: Vec<Value>,
}

impl Serve {
    pub fn start(terminal: &Terminal, args: &[&str]) -> Self {
        let mut child = terminal.command(args).stdin(Stdio::null()).stdout(Stdio::piped()).spawn().unwrap();
        let url = BufReader::new(child.stdout.take().unwrap()).lines().next();
        Self { child, url: url.expect("it ended without printing its address").unwrap() }
    }

    pub fn port(&self) -> u16 {
        self.url.split([':', '/']).find_map(|part| part.parse().ok()).unwrap()
    }

    pub fn token(&self) -> &str {
        self.url.split_once("#token=").unwrap().1
    }

    /// Posts to `/mcp` with the token, unless `headers` has another.
    pub fn post(&self, mut message: Value, headers: &[(&str, &str)]) -> Reply {
        message["jsonrpc"] = "2.0".into();
        actix::System::new().block_on(async {
            let request = awc::Client::new().post(format!("http://127.0.0.1:{}/mcp", self.port())).timeout(PATIENCE);
            let request =
                request.bearer_auth(self.token()).insert_header(("Accept", "application/json, text/event-stream"));
            let request = headers.iter().fold(request, |request, header| request.insert_header(*header));
            let mut response = request.send_json(&message).await.unwrap();
            let body = response.body().await.unwrap();
            let lines = str::from_utf8(&body).unwrap().lines();
            Reply {
                status: response.status().as_u16(),
                session: response.headers().get("mcp-session-id").map(|id| id.to_str().unwrap().to_owned()),
                messages: lines
                    .filter_map(|line| serde_json::from_str(line.trim_start_matches("data:")).ok())
                    .collect(),
            }
        })
    }
}

impl Drop for Serve {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}
