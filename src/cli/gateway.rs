//! Where `mcp` takes its calls: to the `serve` of its home if one runs, and else to sessions of its own.

use std::{sync::Arc, time::Duration};

use actix::{Arbiter, ArbiterHandle};
use anyhow::{Context, Result, anyhow};
use futures_util::FutureExt;
use tokio::sync::{Mutex, oneshot};

use super::{
    announcement::{Announcement, ServeLock},
    elsewhere::KnownSessions,
    launch::launch_serve,
    presence::Presence,
};
use crate::{
    actors::{Hub, HubGuard},
    caller::{Caller, Client},
    config::{Config, ToolSet},
    mcp::Backend,
    project::Project,
    server::start_hub,
    shell::Shell,
    tools::{Answer, MAX_CALL_BYTES, PostedCall, ToolCall},
    web,
};

const SERVE_GONE: &str =
    "The `pwsh-terminal serve` that held the sessions has stopped, and they are gone with it. This is a new terminal.";

/// `serve` takes a call at once unless it is stuck or suspended. The answer may take any time.
const TIME_TO_TAKE: Duration = Duration::from_secs(15);
const TIME_TO_STOP: Duration = Duration::from_millis(200);

pub struct Gateway {
    config: Result<Arc<Config>, String>,
    /// For the `serve` that it starts.
    flags: Vec<String>,
    /// Held until a call has been taken, which keeps calls in order.
    state: Mutex<State>,
    known_sessions: std::sync::Mutex<KnownSessions>,
    thread: ArbiterHandle,
    _connected: Option<Presence>,
}

#[derive(Default)]
struct State {
    /// Nothing starts until a tool needs it.
    link: Option<Link>,
    /// For the next answer.
    notices: Vec<String>,
    identity: Option<Presence>,
}

enum Link {
    Joined { server: Announcement, token: String, project: Option<Project>, lock: ServeLock },
    Alone(Hub, Box<HubGuard>),
}

impl Gateway {
    pub fn new(config: Result<Arc<Config>, String>, flags: Vec<String>) -> Self {
        let keeping = config.as_ref().ok().filter(|config| keeps_terminals(config));
        let _connected = keeping.and_then(|config| Presence::connected(&config.home).ok());
        Self {
            config,
            flags,
            state: Mutex::default(),
            known_sessions: Default::default(),
            thread: Arbiter::current(),
            _connected,
        }
    }

    pub async fn stop(&self) {
        // A call holds the state for long only while it waits for a `serve`, and then nothing here needs stopping.
        let link =
            tokio::time::timeout(TIME_TO_STOP, self.state.lock()).await.ok().and_then(|mut state| state.link.take());
        if let Some(Link::Alone(_, guard)) = link {
            guard.stop().await;
        }
    }

    async fn carry(&self, call: ToolCall, client: Client) -> Result<Answer> {
        let config =
            self.config.as_ref().map_err(|fault| anyhow!("{fault}; mend the settings, and restart the client"))?;
        let mut state = self.state.lock().await;
        state.renew(config, &self.flags).await?;
        let client = state.identify(config, client);
        let mut notices = std::mem::take(&mut state.notices);
        let mut answer = match state.link.as_ref().context("this server is stopping")? {
            Link::Alone(hub, _) => {
                let answer = call.run(hub, Caller::Ai(client));
                drop(state);
                answer.await
            }
            Link::Joined { server, token, project, .. } => {
                let opens = call.tool == "open_session" || call.arguments.get("background") == Some(&true.into());
                let posted = PostedCall { call, caller: Some(PostedCall::AI.into()), project: project.clone() };
                let ((taken, answer), server) = (self.post(server, token, posted, Some(client)), server.clone());
                let _ = taken.await;
                drop(state);
                let answer = answer.await.context("this call was lost")?.context(
                    "`pwsh-terminal serve` gave no answer to this call, which may have run; once it has stopped, the next call gets a new terminal",
                )?;
                // It may be why the call was refused.
                notices.extend(advice(&server, config).filter(|advice| answer.is_error && !notices.contains(advice)));
                if let Ok(mut known) = self.known_sessions.lock() {
                    notices.extend(known.warning(&answer.result, opens, &server, config));
                }
                answer
            }
        };
        if !notices.is_empty() {
            notices.extend(answer.result["notice"].as_str().map(Into::into));
            answer.result["notice"] = notices.join("\n").into();
        }
        Ok(answer)
    }

    /// The first receiver ends when the server has taken the call. Dropping the second cancels it.
    /// With no client, the call is the owner's.
    fn post(
        &self,
        server: &Announcement,
        token: &str,
        posted: PostedCall,
        client: Option<Client>,
    ) -> (oneshot::Receiver<()>, oneshot::Receiver<Result<Answer>>) {
        let (url, token) = (format!("http://{}/call", server.address), token.to_owned());
        let ((taken, was_taken), (mut reply, answer)) = (oneshot::channel(), oneshot::channel());
        // awc's futures stay on one thread, and rmcp's may not.
        self.thread.spawn_fn(|| {
            actix::spawn(async move {
                let exchange = async {
                    let http = awc::Client::builder().timeout(TIME_TO_TAKE).bearer_auth(token).finish();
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

impl State {
    /// Follows the `serve` that runs now, starting one if the settings ask for that.
    async fn renew(&mut self, config: &Arc<Config>, flags: &[String]) -> Result<()> {
        let mut running = match &self.link {
            Some(Link::Alone(..)) => return Ok(()),
            _ => Announcement::find(&config.home),
        };
        if let Some(Link::Joined { server, lock, .. }) = &self.link {
            if running.as_ref().map_or_else(|| lock.is_held(), |running| running == server) {
                return Ok(());
            }
            self.link = None;
            self.notices.push(SERVE_GONE.into());
        }
        if running.is_none() && keeps_terminals(config) {
            // These name what is wrong, where a `serve` that fails on them would only exit.
            crate::project::own_session_name(config)?;
            let (launched, notice) = launch_serve(&config.home, flags).await.map_or_else(
                |fault| {
                    (None, Some(format!("No `serve` could be started ({fault:#}), so terminals end with this client.")))
                },
                |(server, notice)| (Some(server), notice),
            );
            running = launched;
            self.notices.extend(notice);
        }
        self.link = Some(match running {
            Some(server) => {
                server.check_safeguards(config)?;
                self.notices.extend(advice(&server, config));
                let (token, lock) = (web::owners_token(&config.home), ServeLock::open(&config.home));
                Link::Joined { token, project: project_in(&server, config)?, server, lock }
            }
            None => start_hub(config.clone()).map(|(hub, guard)| Link::Alone(hub, Box::new(guard)))?,
        });
        Ok(())
    }

    /// To a `serve`, the client goes by an id that it gets again when it returns.
    fn identify(&mut self, config: &Config, client: Client) -> Client {
        if self.identity.is_none() && matches!(self.link, Some(Link::Joined { .. })) {
            let directory = config.start_directory().unwrap_or_default();
            self.identity = Presence::claim_id(&config.home, &client.name, &directory).ok();
        }
        self.identity.as_ref().map_or_else(|| client.clone(), |identity| Client::new(&identity.id, &client.name))
    }
}

fn keeps_terminals(config: &Config) -> bool {
    !config.settings.server.keep_minutes.is_zero()
}

/// Without `server.keep_minutes`, the person started the `serve` in order to share it, and its own settings hold.
fn project_in(server: &Announcement, config: &Config) -> Result<Option<Project>> {
    let details = server.details.as_ref().filter(|details| details.until_idle || keeps_terminals(config));
    details.map(|details| Project::own(config, &details.project)).transpose()
}

fn advice(server: &Announcement, config: &Config) -> Option<String> {
    server.mismatch(config).map(|mismatch| {
        format!(
            "The running `pwsh-terminal serve` {mismatch}. To renew it, the user can run `pwsh-terminal stop`, \
             which also ends its terminals."
        )
    })
}

impl Backend for Arc<Gateway> {
    async fn call(&self, call: ToolCall, client: Client) -> Answer {
        self.carry(call, client).await.unwrap_or_else(Answer::refusal)
    }

    async fn known_as(&self, client: Client) -> Client {
        match &self.config {
            Ok(config) => self.state.lock().await.identify(config, client),
            Err(_) => client,
        }
    }

    async fn call_as_owner(&self, call: ToolCall) -> Answer {
        let state = self.state.lock().await;
        let answer = match &state.link {
            Some(Link::Alone(hub, _)) => call.run(hub, Caller::Person).map(Ok).boxed(),
            Some(Link::Joined { server, token, .. })
                if self
                    .config
                    .as_ref()
                    .is_ok_and(|config| Announcement::find(&config.home).as_ref() == Some(server)) =>
            {
                self.post(server, token, PostedCall { call, caller: None, project: None }, None)
                    .1
                    .map(|answer| answer?)
                    .boxed()
            }
            _ => return Answer::refusal(anyhow!("no server is running")),
        };
        drop(state);
        answer.await.unwrap_or_else(Answer::refusal)
    }

    fn shell_guide(&self) -> Option<String> {
        let config = self.config.as_ref().ok()?;
        let own = || Shell::choose(config.settings.shell.program.as_deref()).ok().map(|shell| shell.guide().to_owned());
        let shared = Announcement::find(&config.home).filter(|server| matches!(project_in(server, config), Ok(None)));
        shared.map(|server| server.shell_guide).or_else(own)
    }

    fn tool_set(&self) -> ToolSet {
        self.config.as_ref().map_or(ToolSet::All, |config| config.settings.claude.tools)
    }
}
