//! Removes old history and activity. Scripts are never removed, and moved-in history only by the owner's own choice.

use diesel::dsl::{max, sql};
use diesel::prelude::*;
use diesel::sql_types::{BigInt, Bool, Double};

use super::schema::{calls, calls_search, commands, commands_search, conversations, moved_in};
use super::{Store, run_dir, time};

const DEFAULT_DAYS: u32 = 30;
const DAY_SECONDS: f64 = 86_400.0;
/// A server may run for months, so it looks again now and then.
const INTERVAL_SECONDS: f64 = 3_600.0;
/// Ids handed out for their output to be removed. The quota on output catches any beyond these.
const MAX_EXPIRED_IDS: i64 = 50_000;
/// One call can take over half a megabyte, so age alone would let the activity record fill a disk.
const MAX_CALL_BYTES: i64 = 2 << 30;

#[derive(Default)]
pub struct Retention {
    due_at: f64,
    expired: Vec<String>,
}

impl Store {
    /// The ids of the commands that were removed since the last call.
    pub fn take_expired(&mut self) -> Vec<String> {
        std::mem::take(&mut self.retention.expired)
    }

    pub fn expire_if_due(&mut self) {
        let now = time::now();
        if now < self.retention.due_at || self.has_pending_writes() {
            return;
        }
        let (days, current) = (self.database.options.retention_days, self.latest_conversation());
        match self.database.run(|db| expire(db, days, now, current)) {
            Ok(ids) => self.retention = Retention { due_at: now + INTERVAL_SECONDS, expired: ids },
            Err(error) => tracing::warn!("old history was not removed: {error:#}"),
        }
    }
}

/// Notes where the moved-in rows end. powershell-terminal-mcp wrote `retention_days` into every `config.yaml` itself,
/// so the value in force at the move does not count as the owner's choice.
pub fn exempt_moved_in(db: &mut SqliteConnection, days: Option<u32>) -> QueryResult<usize> {
    let last: Option<i64> = commands::table.select(max(commands::id)).first(db)?;
    let values = (moved_in::last_command.eq(last.unwrap_or(0)), moved_in::inherited_days.eq(days.map(i64::from)));
    diesel::insert_into(moved_in::table).values(values).execute(db)
}

/// The last moved-in command, while those are exempt.
fn last_exempt(db: &mut SqliteConnection, days: Option<u32>) -> QueryResult<Option<i64>> {
    let Some((last, inherited)) = moved_in::table.first::<(i64, Option<i64>)>(db).optional()? else { return Ok(None) };
    let unchanged = inherited == days.map(i64::from);
    if inherited.is_some() && !unchanged {
        diesel::update(moved_in::table).set(moved_in::inherited_days.eq(None::<i64>)).execute(db)?;
    }
    Ok((days.is_none() || unchanged).then_some(last))
}

/// Writes only when there is something to remove, so that a start does not wait for another program's lock.
fn expire(db: &mut SqliteConnection, days: Option<u32>, now: f64, current: Option<i64>) -> QueryResult<Vec<String>> {
    let exempt = last_exempt(db, days)?;
    let days = days.unwrap_or(DEFAULT_DAYS);
    if days == 0 {
        return Ok(Vec::new());
    }
    let cutoff = now - f64::from(days) * DAY_SECONDS;
    let ids = expire_commands(db, cutoff, exempt)?;
    expire_calls(db, cutoff, MAX_CALL_BYTES)?;
    let empty = conversations::table
        .filter(sql::<Double>("coalesce(ended_at, started_at)").lt(cutoff))
        .filter(sql::<Bool>("NOT EXISTS (SELECT 1 FROM commands WHERE conversation_id = conversations.id)"))
        .filter(conversations::id.nullable().is_not(current))
        .filter(conversations::run_dir.is_not_null().or(exempt.is_none().into_sql::<Bool>()));
    if empty.clone().count().get_result::<i64>(db)? > 0 {
        diesel::delete(empty).execute(db)?;
    }
    Ok(ids)
}

fn expire_commands(db: &mut SqliteConnection, cutoff: f64, exempt: Option<i64>) -> QueryResult<Vec<String>> {
    let old = commands::table
        .filter(commands::executed_at.lt(cutoff))
        // The sum keeps SQLite on the index of times, where it can skip exempt rows without reading them.
        .filter((commands::id + 0).gt(exempt.unwrap_or(i64::MIN)))
        .filter(commands::command_id.is_not_null().or(exempt.is_none().into_sql::<Bool>()));
    let servers: Vec<Option<String>> = old.select(commands::run_dir).distinct().load(db)?;
    let (live, gone): (Vec<_>, Vec<_>) =
        servers.into_iter().partition(|dir| dir.as_ref().is_some_and(run_dir::is_alive));
    if gone.is_empty() {
        return Ok(Vec::new());
    }
    let ended = old.filter(commands::run_dir.is_null().or(commands::run_dir.ne_all(live)));
    db.immediate_transaction(|db| {
        let with_output = ended.clone().filter(commands::command_id.is_not_null());
        let ids = with_output.select(commands::command_id.assume_not_null()).limit(MAX_EXPIRED_IDS).load(db)?;
        diesel::delete(commands_search::table)
            .filter(commands_search::rowid.eq_any(ended.clone().select(commands::id)))
            .execute(db)?;
        diesel::delete(ended).execute(db)?;
        Ok(ids)
    })
}

pub(super) fn expire_calls(db: &mut SqliteConnection, cutoff: f64, max_bytes: i64) -> QueryResult<()> {
    let old = calls::table.filter(calls::at.lt(cutoff).or(calls::id.le(last_call_beyond(db, max_bytes)?)));
    if old.select(calls::id).first::<i64>(db).optional()?.is_none() {
        return Ok(());
    }
    db.immediate_transaction(|db| {
        diesel::delete(calls_search::table).filter(calls_search::rowid.eq_any(old.select(calls::id))).execute(db)?;
        diesel::delete(old).execute(db).map(drop)
    })
}

/// The newest call that does not fit in `max_bytes` together with those after it, or 0.
fn last_call_beyond(db: &mut SqliteConnection, max_bytes: i64) -> QueryResult<i64> {
    // Adding up the rows takes a while, and a small file needs none of it.
    let used = "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
    if sql::<BigInt>(used).get_result::<i64>(db)? <= max_bytes {
        return Ok(0);
    }
    let bytes = ["arguments", "script", "diff", "result"]
        .map(|column| format!("ifnull(octet_length({column}), 0)"))
        .join(" + ");
    let totals = format!("SELECT id, sum({bytes}) OVER (ORDER BY id DESC) AS total FROM calls");
    sql::<BigInt>(&format!("SELECT ifnull(max(id), 0) FROM ({totals}) WHERE total > {max_bytes}")).get_result(db)
}
