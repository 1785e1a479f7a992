//! Named groups of commands.

use anyhow::{Context, Result, ensure};
use diesel::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use super::schema::{AnyText, commands, conversations};
use super::{HistoryRow, Store, checked_limit, history, run_dir, time};

const ACTIVE: &str = "active";
/// Clients with a conversation at once. Past it, the oldest conversation gets no more commands.
const MAX_ACTIVE: usize = 256;
/// Labels and statuses come back in every listing.
const MAX_LABEL_CHARS: usize = 2_000;

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Conversation {
    pub id: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub started_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ended_at: Option<String>,
}

impl Store {
    /// It becomes the client's own conversation, and this server's latest.
    pub fn start_conversation(&mut self, client: &str, label: Option<&str>) -> Result<i64> {
        check_length("label", label.unwrap_or_default())?;
        let values = (
            conversations::label.eq(label),
            conversations::status.eq(ACTIVE),
            conversations::started_at.eq(time::now()),
            conversations::run_dir.eq(&self.run_dir),
        );
        let id = self.database.save(|db| {
            diesel::insert_into(conversations::table).values(values).execute(db)?;
            conversations::table.select(conversations::id).order(conversations::id.desc()).first(db)
        })?;
        let active = &mut self.database.conversations;
        active.retain(|(known, _)| **known != *client);
        active.drain(..active.len().saturating_sub(MAX_ACTIVE - 1));
        active.push((client.into(), id));
        Ok(id)
    }

    /// With no `id`, ends the client's own conversation, or else the newest that was left open.
    pub fn end_conversation(&mut self, client: &str, id: Option<i64>, status: &str) -> Result<i64> {
        check_length("status", status)?;
        let id = match id.or(self.own_conversation(client)) {
            Some(id) => id,
            None => self.left_open()?.context("no conversation is active; start one with start_conversation")?,
        };
        let values = (conversations::status.eq(status), conversations::ended_at.eq(time::now()));
        let changed = self.database.save(|db| diesel::update(conversations::table.find(id)).set(values).execute(db))?;
        ensure!(changed > 0, unknown(id));
        self.database.conversations.retain(|(_, active)| *active != id);
        Ok(id)
    }

    pub(super) fn own_conversation(&self, client: &str) -> Option<i64> {
        self.database.conversations.iter().find(|(known, _)| **known == *client).map(|(_, id)| *id)
    }

    pub(super) fn latest_conversation(&self) -> Option<i64> {
        self.database.conversations.last().map(|(_, id)| *id)
    }

    /// Newest first.
    pub fn conversations(&mut self, limit: i64) -> Result<Vec<Conversation>> {
        use conversations::{ended_at, id, label, started_at, status, table};
        let newest =
            table.select((id, label, status, started_at, ended_at)).order(id.desc()).limit(checked_limit(limit)?);
        let rows: Vec<(_, Option<AnyText>, Option<AnyText>, _, _)> = self.database.run(|db| newest.load(db))?;
        let shown = rows.into_iter().map(|row| Conversation {
            id: row.0,
            label: row.1.map(String::from),
            status: row.2.map(String::from),
            started_at: time::format(row.3),
            ended_at: time::format(row.4),
        });
        Ok(shown.collect())
    }

    /// A page of its commands, and the offset of the next page.
    pub fn conversation_commands(
        &mut self,
        id: i64,
        offset: i64,
        limit: i64,
    ) -> Result<(Vec<HistoryRow>, Option<i64>)> {
        ensure!(offset >= 0, "`offset` is {offset}; it must be at least 0");
        let limit = checked_limit(limit)?;
        self.write_pending();
        let rows = self.database.run(|db| {
            let rows = commands::table.filter(commands::conversation_id.eq(id));
            let page = rows.order((commands::sequence_num, commands::id)).offset(offset).limit(limit + 1);
            history::list(db, page.into_boxed(), &self.run_dir)
        })?;
        if rows.is_empty() {
            let count: i64 = self.database.run(|db| conversations::table.find(id).count().get_result(db))?;
            ensure!(count > 0, unknown(id));
        }
        let next = (rows.len() as i64 > limit).then(|| offset + limit);
        Ok((rows.into_iter().take(limit as usize).map(|listed| listed.row).collect(), next))
    }

    /// The newest active conversation that is neither another running server's nor another client's.
    fn left_open(&mut self) -> Result<Option<i64>> {
        let active = conversations::table.filter(conversations::status.eq(ACTIVE)).order(conversations::id.desc());
        let active: Vec<(i64, Option<String>)> =
            self.database.run(|db| active.select((conversations::id, conversations::run_dir)).load(db))?;
        let is_another_servers = |dir: &String| *dir != self.run_dir && run_dir::is_alive(dir);
        let is_a_clients = |id: &i64| self.database.conversations.iter().any(|(_, own)| own == id);
        Ok(active
            .into_iter()
            .find(|(id, dir)| !is_a_clients(id) && !dir.as_ref().is_some_and(is_another_servers))
            .map(|(id, _)| id))
    }
}

fn unknown(id: i64) -> String {
    format!("there is no conversation {id}; list_conversations shows the known ones")
}

fn check_length(argument: &str, text: &str) -> Result<()> {
    ensure!(
        text.chars().nth(MAX_LABEL_CHARS).is_none(),
        "`{argument}` is over the limit of {MAX_LABEL_CHARS} characters"
    );
    Ok(())
}
