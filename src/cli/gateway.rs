//! Where `mcp` takes its calls: to the `serve` of its home if one runs, and else to sessions of its own.

use std::{sync::Arc, time::Duration};

use actix::{Arbiter, ArbiterHandle};
use anyhow::{Context, anyhow};
use tokio::sync::{Mutex, oneshot};

use super::announcement::Announcement;
use crate::{
    actors::{Hub, HubGuard},
    caller::{Caller, Client},
    config::{Config, ToolSet},
    mcp::Backend,
    server::start_hub,
    shell::Shell,
    tools::{Answer, MAX_CALL_BYTES, PostedCall, ToolCall},
    web,
};

const SERVE_GONE: &str =
    "The `pwsh-terminal serve` that held the sessions has stopped, and they are gone with it. This is a new terminal.";

/// `serve` takes a call at once unless it is stuck or suspended. The answer may take any time.
const TIME_TO_TAKE: Duration = Duration::from_secs(15);

enum Link {
    /// Nothing starts until a tool needs it.
    Undecided,
    Joined {
        server: Announcement,
        token: String,
    },
    Alone(Hub, Box<HubGuard>),
}

pub struct Gateway {
    config: Result<Arc<Config>, String>,
    /// Held until a call has been taken, which keeps calls in order.
    link: Mutex<Link>,
    thread: ArbiterHandle,
}

impl Gateway {
    pub fn new(config: Result<Arc<Config>, String>) -> Self {
        Self { config, link: Mutex::new(Link::Undecided), thread: Arbiter::current() }
    }

    pub async fn stop(&self) {
        if let Link::Alone(_, guard) = std::mem::replace(&mut *self.link.lock().await, Link::Undecided) {
            guard.stop().await;
        }
    }

    async fn carry(&self, call: ToolCall, client: Client) -> anyhow::Result<Answer> {
        let config =
            self.config.as_ref().map_err(|fault| anyhow!("{fault}; mend the settings, and restart the client"))?;
        let mut link = self.link.lock().await;
        let lost = link.renew(config)?;
        let mut answer = match &*link {
            Link::Alone(hub, _) => {
                let answer = call.run(hub, Caller::Ai(client));
                drop(link);
                answer.await
            }
            Link::Joined { server, token } => {
                let (taken, answer) = self.post(server, token, call, client);
                let _ = taken.await;
                drop(link);
                answer.await.context("this call was lost")?.context(
                    "`pwsh-terminal serve` gave no answer to this call, which may have run; once it has stopped, the next call gets a new terminal",
                )?
            }
            Link::Undecided => unreachable!("`renew` decides"),
        };
        if lost {
            let earlier = answer.result["notice"].as_str().unwrap_or_default();
            answer.result["notice"] = format!("{SERVE_GONE}\n{earlier}").trim_end().into();
        }
        Ok(answer)
    }

    /// The first receiver ends when the server has taken the call. Dropping the second cancels it.
    fn post(
        &self,
        server: &Announcement,
        token: &str,
        call: ToolCall,
        client: Client,
    ) -> (oneshot::Receiver<()>, oneshot::Receiver<anyhow::Result<Answer>>) {
        let (url, token) = (format!("http://{}/call", server.address), token.to_owned());
        let ((taken, was_taken), (mut reply, answer)) = (oneshot::channel(), oneshot::channel());
        // awc's futures stay on one thread, and rmcp's may not.
        self.thread.spawn_fn(|| {
            actix::spawn(async move {
                let exchange = async {
                    let http = awc::Client::builder().timeout(TIME_TO_TAKE).bearer_auth(token).finish();
                    let posted = PostedCall { call, caller: Some(PostedCall::AI.into()) };
                    let mut response =
                        http.post(url).query(&client)?.send_json(&posted).await.map_err(|fault| anyhow!("{fault}"))?;
                    drop(taken);
                    anyhow::ensure!(response.status().is_success(), "it answered {}", response.status());
                    Ok(response.json().limit(MAX_CALL_BYTES).await?)
                };
                tokio::select! {
                    answer = exchange => drop(reply.send(answer)),
                    () = reply.closed() => {}
                }
            });
        });
        (was_taken, answer)
    }
}

impl Link {
    /// Follows the `serve` that runs now, if any. Says whether the one that was joined has gone.
    fn renew(&mut self, config: &Arc<Config>) -> anyhow::Result<bool> {
        if let Self::Alone(..) = self {
            return Ok(false);
        }
        let was_joined = matches!(self, Self::Joined { .. });
        *self = match Announcement::find(&config.home) {
            Some(running) if matches!(self, Self::Joined { server, .. } if *server == running) => return Ok(false),
            Some(server) => Self::Joined { server, token: web::owners_token(&config.home) },
            None => {
                let (hub, guard) = start_hub(config.clone())?;
                Self::Alone(hub, Box::new(guard))
            }
        };
        Ok(was_joined)
    }
}

impl Backend for Arc<Gateway> {
    async fn call(&self, call: ToolCall, client: Client) -> Answer {
        self.carry(call, client).await.unwrap_or_else(Answer::refusal)
    }

    fn shell_guide(&self) -> Option<String> {
        let config = self.config.as_ref().ok()?;
        let own = || Shell::choose(config.settings.shell.program.as_deref()).ok().map(|shell| shell.guide().to_owned());
        Announcement::find(&config.home).map(|server| server.shell_guide).or_else(own)
    }

    fn tool_set(&self) -> ToolSet {
        self.config.as_ref().map_or(ToolSet::All, |config| config.settings.claude.tools)
    }
}
