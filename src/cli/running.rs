//! What is running for a home, as `doctor` tells it.

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use serde_json::{Value, json};

use super::{announcement::Announcement, presence};
use crate::{config::Config, web};

/// As long as the HTTP client waits for the head.
const TIME_TO_ANSWER: Duration = Duration::from_secs(5);

/// A line for the `serve`, then one for its clients and one for each session.
pub async fn describe(config: &Config) -> Result<Vec<String>> {
    let Some(server) = Announcement::find(&config.home) else { return Ok(vec!["none is running".into()]) };
    let sessions = list_sessions(&server, config).await;
    let sessions = sessions.with_context(|| format!("process {} does not answer", server.pid))?;
    let lasts = match &server.details {
        Some(details) if details.until_idle => "started by a client; it ends after server.keep_minutes unused",
        _ => "running until it is stopped",
    };
    let mut lines = vec![format!("process {} on {}, {lasts}", server.pid, server.address)];
    lines.extend(server.mismatch(config).map(|mismatch| format!("it {mismatch}; `pwsh-terminal stop` ends it")));
    lines.extend(presence::clients(&config.home).unwrap_or_default().iter().map(|id| format!("client {id}")));
    lines.extend(sessions.as_array().into_iter().flatten().map(describe_session));
    Ok(lines)
}

async fn list_sessions(server: &Announcement, config: &Config) -> Result<Value> {
    let request = awc::Client::new().post(format!("http://{}/call", server.address));
    let call = request.bearer_auth(web::owners_token(&config.home)).send_json(&json!({ "tool": "list_sessions" }));
    let mut response = call.await.map_err(|fault| anyhow!("{fault}"))?;
    anyhow::ensure!(response.status().is_success(), "it gave {}", response.status());
    let mut answer: Value = tokio::time::timeout(TIME_TO_ANSWER, response.json()).await??;
    Ok(answer["result"]["sessions"].take())
}

fn describe_session(row: &Value) -> String {
    let text = |field: &str| row[field].as_str().unwrap_or_default().replace(char::is_control, " ");
    let doing = if row["busy"] == true { format!("running `{:.60}`", text("last_command")) } else { "idle".into() };
    format!("session {}: {} in {}, {doing}", text("session"), text("shell"), text("cwd"))
}
