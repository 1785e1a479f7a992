//! Removes old history and activity. Scripts are never removed, and moved-in history only by the owner's own choice.

use std::ops::Range;

use diesel::dsl::{max, sql};
use diesel::prelude::*;
use diesel::sql_types::{BigInt, Bool, Double};

use super::schema::{calls, calls_search, commands, commands_search, conversations, moved_in};
use super::{Store, run_dir, time};

const DEFAULT_DAYS: u32 = 30;
const DAY_SECONDS: f64 = 86_400.0;
/// A server may run for months, so it looks again now and then.
const INTERVAL_SECONDS: f64 = 3_600.0;
/// About how many expired rows of a table one step removes. A command may have to wait for a step, but not for a whole backlog.
pub(super) const STEP_ROWS: i64 = 2_000;
/// One call can take over half a megabyte, so age alone would let the activity record fill a disk.
const MAX_CALL_BYTES: i64 = 2 << 30;

#[derive(Default)]
pub struct Retention {
    due_at: f64,
    /// The time that the steps have reached. Earlier rows that remain are exempt, or a live server's.
    reached: Option<f64>,
    expired: Vec<String>,
}

#[derive(Default)]
struct Step {
    /// The ids of the commands that it removed.
    expired: Vec<String>,
    /// The time at which the next step starts, if there is one.
    next: Option<f64>,
}

impl Store {
    /// The ids of the commands that were removed since the last call.
    pub fn take_expired(&mut self) -> Vec<String> {
        std::mem::take(&mut self.retention.expired)
    }

    /// Removes a few old rows, if that is due. True if more may wait.
    pub fn expire_some(&mut self) -> bool {
        let now = time::now();
        if now < self.retention.due_at || self.has_pending_writes() {
            return false;
        }
        let (days, current) = (self.database.options.retention_days, self.latest_conversation());
        let from = self.retention.reached.unwrap_or(f64::MIN);
        match self.database.run(|db| step(db, days, from, current)) {
            Ok(Step { expired, next }) => {
                let due_at = if next.is_some() { now } else { now + INTERVAL_SECONDS };
                self.retention = Retention { due_at, reached: next, expired };
                next.is_some()
            }
            Err(error) => {
                tracing::warn!("old history was not removed: {error:#}");
                false
            }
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

/// Removes the old rows of the next span of time, which starts at `from`.
///
/// Writes only when there is something to remove, so that a start does not wait for another program's lock.
fn step(db: &mut SqliteConnection, days: Option<u32>, from: f64, current: Option<i64>) -> QueryResult<Step> {
    let exempt = last_exempt(db, days)?;
    let days = days.unwrap_or(DEFAULT_DAYS);
    if days == 0 {
        return Ok(Step::default());
    }
    let cutoff = time::now() - f64::from(days) * DAY_SECONDS;
    let next = end_of_span(db, from..cutoff, exempt)?;
    let to = next.unwrap_or(cutoff);
    let expired = expire_commands(db, from..to, exempt)?;
    remove_calls(db, &format!("at < {to:e}"))?;
    if next.is_none() {
        trim_calls(db, MAX_CALL_BYTES)?;
        expire_conversations(db, cutoff, current, exempt)?;
    }
    Ok(Step { expired, next })
}

/// The time by which either table has a step's worth of rows in `period`. `None` if one step takes all of them.
fn end_of_span(db: &mut SqliteConnection, period: Range<f64>, exempt: Option<i64>) -> QueryResult<Option<f64>> {
    let commands = commands::table
        .filter(commands::executed_at.gt(period.start).and(commands::executed_at.lt(period.end)))
        .filter((commands::id + 0).gt(exempt.unwrap_or(i64::MIN)))
        .select(commands::executed_at.assume_not_null())
        .order(commands::executed_at);
    let calls = calls::table
        .filter(calls::at.gt(period.start).and(calls::at.lt(period.end)))
        .select(calls::at)
        .order(calls::at);
    let ends: [Option<f64>; 2] =
        [commands.offset(STEP_ROWS).first(db).optional()?, calls.offset(STEP_ROWS).first(db).optional()?];
    Ok(ends.into_iter().flatten().reduce(f64::min))
}

fn expire_commands(db: &mut SqliteConnection, span: Range<f64>, exempt: Option<i64>) -> QueryResult<Vec<String>> {
    let old = commands::table
        .filter(commands::executed_at.ge(span.start).and(commands::executed_at.lt(span.end)))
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
        let ids = with_output.select(commands::command_id.assume_not_null()).load(db)?;
        diesel::delete(commands_search::table)
            .filter(commands_search::rowid.eq_any(ended.clone().select(commands::id)))
            .execute(db)?;
        diesel::delete(ended).execute(db)?;
        Ok(ids)
    })
}

fn expire_conversations(
    db: &mut SqliteConnection,
    cutoff: f64,
    current: Option<i64>,
    exempt: Option<i64>,
) -> QueryResult<()> {
    let empty = conversations::table
        .filter(sql::<Double>("coalesce(ended_at, started_at)").lt(cutoff))
        .filter(sql::<Bool>("NOT EXISTS (SELECT 1 FROM commands WHERE conversation_id = conversations.id)"))
        .filter(conversations::id.nullable().is_not(current))
        .filter(conversations::run_dir.is_not_null().or(exempt.is_none().into_sql::<Bool>()));
    if empty.clone().count().get_result::<i64>(db)? > 0 {
        diesel::delete(empty).execute(db)?;
    }
    Ok(())
}

/// Removes the oldest calls until the rest fit in `max_bytes`.
pub(super) fn trim_calls(db: &mut SqliteConnection, max_bytes: i64) -> QueryResult<()> {
    let last = last_call_beyond(db, max_bytes)?;
    remove_calls(db, &format!("id <= {last}"))
}

fn remove_calls(db: &mut SqliteConnection, condition: &str) -> QueryResult<()> {
    let old = || calls::table.filter(sql::<Bool>(condition));
    if old().select(calls::id).first::<i64>(db).optional()?.is_none() {
        return Ok(());
    }
    db.immediate_transaction(|db| {
        diesel::delete(calls_search::table).filter(calls_search::rowid.eq_any(old().select(calls::id))).execute(db)?;
        diesel::delete(old()).execute(db).map(drop)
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
