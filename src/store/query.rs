//! What a search of the history or the activity record asks for.

use std::ops::Range;

use anyhow::{Result, ensure};

use super::{Author, checked_limit, time};

/// Escaped, this stays under SQLite's limit on the length of a LIKE pattern.
const MAX_QUERY_BYTES: usize = 10_000;

#[derive(Clone, Debug)]
pub struct HistoryQuery {
    pub(super) period: Option<Range<f64>>,
    /// Found in any letter case.
    pub(super) text: Option<String>,
    /// Also what was refused, timed out or cut off.
    pub(super) failed_only: bool,
    pub(super) limit: i64,
    pub source: Option<Author>,
    pub session: Option<String>,
    /// Only the activity record knows clients.
    pub client: Option<String>,
}

impl HistoryQuery {
    pub fn parse(
        from: Option<&str>,
        to: Option<&str>,
        text: Option<&str>,
        failed_only: bool,
        limit: i64,
    ) -> Result<Self> {
        let [from, to] = [from, to].map(|date| date.filter(|date| !date.trim().is_empty()));
        let start = from.map(|from| time::span("from_date", from)).transpose()?.map_or(f64::MIN, |span| span.start);
        let end = to.map(|to| time::span("to_date", to)).transpose()?.map_or(f64::MAX, |span| span.end);
        ensure!(start < end, "`from_date` ({}) is after `to_date` ({})", from.unwrap_or(""), to.unwrap_or(""));
        ensure!(text.map_or(0, str::len) <= MAX_QUERY_BYTES, "`query` is over the limit of {MAX_QUERY_BYTES} bytes");
        Ok(HistoryQuery {
            period: from.or(to).map(|_| start..end),
            text: text.filter(|text| !text.is_empty()).map(str::to_owned),
            failed_only,
            limit: checked_limit(limit)?,
            source: None,
            session: None,
            client: None,
        })
    }
}
