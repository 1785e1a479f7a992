//! Tells a joined client, once, when a session that it shares stands outside its own directory.

use std::{collections::HashSet, path::Path};

use serde_json::Value;

use super::announcement::Announcement;
use crate::{config::Config, project};

/// More sessions than a server can have open. Past it, a warning may come twice.
const MAX_SESSIONS: usize = 1024;

/// The sessions of which a client has had a result.
#[derive(Default)]
pub struct KnownSessions(HashSet<String>);

impl KnownSessions {
    /// `opens`: the call has opened the result's session.
    pub fn warning(&mut self, result: &Value, opens: bool, server: &Announcement, config: &Config) -> Option<String> {
        let (cwd, session) = (result["cwd"].as_str()?, result["session"].as_str());
        // `get_terminal_status` does not say which session it is of.
        let session = session.or(result["status"].is_string().then_some("main"))?;
        if self.0.len() == MAX_SESSIONS {
            self.0.clear();
        }
        if !self.0.insert(session.into()) || opens {
            return None;
        }
        let (own_directory, own) = (config.start_directory().ok()?, project::own_session_name(config).ok()?);
        let owns_main = server.details.as_ref().is_some_and(|details| details.project == own);
        let is_own = session == if owns_main { "main" } else { own.as_str() };
        (!is_own && !Path::new(cwd).starts_with(&own_directory)).then(|| {
            format!(
                "The session `{session}` is in {cwd}, outside this client's directory, {}. Others may be using it; \
                 open_session with a new name and a cwd gives you your own.",
                own_directory.display()
            )
        })
    }
}
