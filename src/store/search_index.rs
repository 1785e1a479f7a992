//! Narrows a search among very many rows to a few candidates, which the search's own SQL then checks.
//!
//! A row's terms are each run of one to three bytes in its upper-cased text, and a label for each filter that it may
//! pass. They are spelled in hex, so that FTS5 neither splits nor folds them. Rows are indexed later, in small steps,
//! so that no command waits for it; a search reads the rows that are not indexed yet directly.

use std::ops::{Range, RangeInclusive};

use anyhow::Result;
use diesel::connection::SimpleConnection;
use diesel::dsl::sql;
use diesel::prelude::*;
use diesel::sql_types::{BigInt, Nullable, Text};

use super::open::BRIEF_LOCK_WAIT;
use super::schema::search_progress;
use super::{HistoryQuery, Store};

/// Reading this many rows directly is quick, so fewer are not worth a write.
const MIN_UNINDEXED_ROWS: i64 = 200;
/// One step, which a command may have to wait for, takes a few milliseconds.
const STEP_ROWS: i64 = 200;
const STEP_BYTES: i64 = 64 << 10;
/// Each term of a query costs a walk through its rows, and more than these rule out few more.
const MAX_QUERY_TERMS: usize = 24;
/// Candidates that are checked at once. Each batch has four times the last, since seeking in the index takes a while.
const BATCH_ROWS: RangeInclusive<i64> = 500..=32_000;
/// Where over half of the rows are candidates, the index does not repay its cost. This many are then read directly.
const DIRECT_ROWS: i64 = 100_000;
/// Ids follow the clock, except around a change of the clock or a write that was held back. A period's range of ids is
/// taken from this many rows at each of its ends.
const PERIOD_END_ROWS: i64 = 5_000;

/// How a table is indexed. The fields are SQL.
pub struct Index {
    pub table: &'static str,
    time: &'static str,
    /// What a search's text is looked for in.
    pub text: &'static str,
    /// One a line, as [`labels`] spells them. `failed` is on every row that has not succeeded yet.
    labels: &'static str,
}

pub const COMMANDS: Index = Index {
    table: "commands",
    time: "executed_at",
    text: "coalesce(command_text, '')",
    labels: "concat_ws(char(10), 'source=' || iif(source = 'person', 'person', 'ai'), 'session=' || coalesce(session, 'main'),
             iif(exit_code = 0 AND success, NULL, 'failed'))",
};

pub const CALLS: Index = Index {
    table: "calls",
    time: "at",
    text: "concat_ws(char(10), tool, json_strings(arguments), script, diff, json_strings(result))",
    labels: "concat_ws(char(10), 'client=' || client, 'session=' || session, iif(state = 'ok', NULL, 'failed'))",
};

fn labels(query: &HistoryQuery) -> impl Iterator<Item = String> {
    let named = [
        ("source", query.source.map(|source| source.as_str())),
        ("session", query.session.as_deref()),
        ("client", query.client.as_deref()),
    ];
    let named = named.into_iter().filter_map(|(name, value)| Some(format!("{name}={}", value?)));
    named.chain(query.failed_only.then(|| "failed".into()))
}

/// What is indexed for a row.
pub fn terms(text: &str, labels: &str) -> String {
    let text = text.to_uppercase();
    let mut terms = String::new();
    (1..=3).flat_map(|length| distinct_runs(&text, length)).for_each(|run| add_term(&mut terms, "", run));
    labels.lines().for_each(|label| add_term(&mut terms, "x", label.as_bytes()));
    terms
}

/// The terms that every match has. Empty if the index cannot help.
pub fn query_terms(query: &HistoryQuery) -> String {
    let text = query.text.as_deref().unwrap_or_default().to_uppercase();
    let runs = distinct_runs(&text, text.len().clamp(1, 3));
    let mut terms = String::new();
    runs.iter().step_by(runs.len().div_ceil(MAX_QUERY_TERMS).max(1)).for_each(|run| add_term(&mut terms, "", run));
    labels(query).for_each(|label| add_term(&mut terms, "x", label.as_bytes()));
    terms
}

fn distinct_runs(text: &str, length: usize) -> Vec<&[u8]> {
    let mut runs: Vec<&[u8]> = text.as_bytes().windows(length).collect();
    runs.sort_unstable();
    runs.dedup();
    runs
}

fn add_term(terms: &mut String, prefix: &str, bytes: &[u8]) {
    let digits =
        bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]).filter_map(|digit| char::from_digit(digit.into(), 16));
    terms.extend(prefix.chars().chain(digits).chain([' ']));
}

impl Index {
    /// The newest rows that match and have an id below `before`, newest first.
    ///
    /// `fetch` is given an SQL condition on the id and a limit, and gives the rows among those that match, newest first.
    pub fn search<T>(
        &self,
        db: &mut SqliteConnection,
        query: &HistoryQuery,
        before: i64,
        fetch: impl Fn(&mut SqliteConnection, &str, i64) -> QueryResult<Vec<T>>,
    ) -> QueryResult<Vec<T>> {
        // One snapshot, since the writer may index or remove rows meanwhile.
        db.transaction(|db| {
            let (table, terms) = (self.table, query_terms(query));
            let Some(ids) = self.ids_in(db, query.period.as_ref())? else { return Ok(Vec::new()) };
            let (first, last) = (*ids.start(), before.saturating_sub(1).min(*ids.end()));
            let indexed_to = if terms.is_empty() { 0 } else { self.indexed_to(db)? };

            let unindexed = format!("{table}.id BETWEEN {} AND {last}", first.max(indexed_to + 1));
            let mut rows = fetch(db, &unindexed, query.limit)?;
            let (mut last, mut batch) = (last.min(indexed_to), *BATCH_ROWS.start());
            while (rows.len() as i64) < query.limit && last >= first {
                let candidates = self.candidates(db, &terms, first..=last, batch)?;
                let list = candidates.iter().map(i64::to_string).collect::<Vec<_>>().join(",");
                rows.extend(fetch(db, &format!("{table}.id IN ({list})"), query.limit - rows.len() as i64)?);
                let next = candidates.get(batch as usize - 1).map_or(0, |id| id - 1);
                let is_dense = next > 0 && last - next < 2 * batch;
                (last, batch) = (next, (4 * batch).min(*BATCH_ROWS.end()));
                if is_dense && (rows.len() as i64) < query.limit {
                    last -= DIRECT_ROWS;
                    let following = format!("{table}.id BETWEEN {} AND {next}", first.max(last + 1));
                    rows.extend(fetch(db, &following, query.limit - rows.len() as i64)?);
                }
            }
            Ok(rows)
        })
    }

    fn candidates(
        &self,
        db: &mut SqliteConnection,
        terms: &str,
        ids: RangeInclusive<i64>,
        most: i64,
    ) -> QueryResult<Vec<i64>> {
        let (table, (first, last)) = (self.table, ids.into_inner());
        sql::<BigInt>(&format!("SELECT rowid FROM {table}_search WHERE {table}_search MATCH "))
            .bind::<Text, _>(terms)
            .sql(&format!(" AND rowid BETWEEN {first} AND {last} ORDER BY rowid DESC LIMIT {most}"))
            .load(db)
    }

    /// `None` if no row is in the period.
    fn ids_in(
        &self,
        db: &mut SqliteConnection,
        period: Option<&Range<f64>>,
    ) -> QueryResult<Option<RangeInclusive<i64>>> {
        let Some(Range { start, end }) = period else { return Ok(Some(1..=i64::MAX)) };
        let Index { table, time, .. } = self;
        let rows = format!("SELECT id FROM {table} WHERE {time} >= {start:e} AND {time} < {end:e} ORDER BY {time}");
        let (first, last) = sql::<(Nullable<BigInt>, Nullable<BigInt>)>(&format!(
            "SELECT min(id), max(id) FROM (SELECT * FROM ({rows} LIMIT {PERIOD_END_ROWS})
             UNION ALL SELECT * FROM ({rows} DESC LIMIT {PERIOD_END_ROWS}))"
        ))
        .get_result::<(Option<i64>, Option<i64>)>(db)?;
        Ok(first.zip(last).map(|(first, last)| first.max(1)..=last))
    }

    pub fn indexed_to(&self, db: &mut SqliteConnection) -> QueryResult<i64> {
        let progress = search_progress::table.find(self.table).select(search_progress::indexed_to);
        Ok(progress.first(db).optional()?.unwrap_or(0))
    }

    /// Indexes the next few rows. False if too few wait.
    fn step(&self, db: &mut SqliteConnection) -> QueryResult<bool> {
        let Index { table, text, labels, .. } = self;
        let newest: Option<i64> = sql::<Nullable<BigInt>>(&format!("SELECT max(id) FROM {table}")).get_result(db)?;
        if newest.unwrap_or(0) - self.indexed_to(db)? < MIN_UNINDEXED_ROWS {
            return Ok(false);
        }
        db.immediate_transaction(|db| {
            let from = self.indexed_to(db)?;
            let to = self.end_of_step(db, from)?;
            db.batch_execute(&format!(
                "INSERT OR REPLACE INTO {table}_search (rowid, terms)
                 SELECT id, search_terms({text}, {labels}) FROM {table} WHERE id > {from} AND id <= {to} ORDER BY id;
                 UPDATE search_progress SET indexed_to = {to} WHERE name = '{table}'"
            ))?;
            Ok(to > from)
        })
    }

    fn end_of_step(&self, db: &mut SqliteConnection, from: i64) -> QueryResult<i64> {
        let Index { table, text, .. } = self;
        let sizes =
            format!("SELECT id, octet_length({text}) FROM {table} WHERE id > {from} ORDER BY id LIMIT {STEP_ROWS}");
        let (mut to, mut bytes) = (from, 0);
        for row in sql::<(BigInt, BigInt)>(&sizes).load_iter::<(i64, i64), _>(db)? {
            let (id, size) = row?;
            (to, bytes) = (id, bytes + size);
            if bytes >= STEP_BYTES {
                break;
            }
        }
        Ok(to)
    }
}

impl Store {
    /// Indexes a few rows. True if more may wait.
    pub fn index_some(&mut self) -> Result<bool> {
        self.database.run_within(BRIEF_LOCK_WAIT, |db| Ok(COMMANDS.step(db)? || CALLS.step(db)?))
    }
}
