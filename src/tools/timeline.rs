//! For the page: the activity record and the history, kept current.

use std::time::{Duration, Instant};

use anyhow::{Context, anyhow};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{CallContext, Result, Tool, blocking};
use crate::store::{self, Author, GivenResults, HistoryQuery, HistoryRow, RowId, TimelineDetails, TimelineRow};

const PAGE_ROWS: i64 = 100;
const MAX_PAGE_ROWS: i64 = 500;
/// Another server's writes send no event, so the database is asked.
const CHANGE_POLL_INTERVAL: Duration = Duration::from_millis(100);
/// Less than proxies allow a silent request.
const CHANGE_WAIT: Duration = Duration::from_secs(25);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Filters {
    query: Option<String>,
    who: Option<Author>,
    client: Option<String>,
    session: Option<String>,
    #[serde(default)]
    failed_only: bool,
    from_date: Option<String>,
    to_date: Option<String>,
    /// The `next` of the page before
    before: Option<String>,
    limit: Option<i64>,
}

impl Filters {
    fn query(&self) -> anyhow::Result<HistoryQuery> {
        let (from, to, text) = (self.from_date.as_deref(), self.to_date.as_deref(), self.query.as_deref());
        let limit = self.limit.unwrap_or(PAGE_ROWS).min(MAX_PAGE_ROWS);
        let mut query = HistoryQuery::parse(from, to, text, self.failed_only, limit)?;
        (query.source, query.client, query.session) = (self.who, self.client.clone(), self.session.clone());
        Ok(query)
    }
}

/// The AI's calls and the person's commands, newest first.
#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct GetTimeline(Filters);

#[derive(Serialize, JsonSchema)]
pub struct Timeline {
    rows: Vec<TimelineRow>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<String>,
    revision: i64,
}

impl Tool for GetTimeline {
    type Output = Timeline;

    async fn run(self, call: &CallContext) -> Result<Timeline> {
        let (query, revision) = (self.0.query()?, revision(call).await?);
        let before = self.0.before;
        let (rows, next) = call.hub.read(move |store| store.timeline(&query, before.as_deref())).await?;
        Ok(Timeline { rows, next, revision })
    }
}

/// Past commands, newest first.
#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct GetHistoryPage(Filters);

#[derive(Serialize, JsonSchema)]
pub struct HistoryPage {
    commands: Vec<HistoryRow>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<String>,
    revision: i64,
}

impl Tool for GetHistoryPage {
    type Output = HistoryPage;

    async fn run(self, call: &CallContext) -> Result<HistoryPage> {
        if self.0.client.is_some() {
            return Err(anyhow!("the history does not know clients; get_timeline does").into());
        }
        let (query, revision) = (self.0.query()?, revision(call).await?);
        let before = self.0.before;
        let (commands, next) = call.hub.read(move |store| store.history_page(&query, before.as_deref())).await?;
        Ok(HistoryPage { commands, next, revision })
    }
}

/// All that is kept of one row of the timeline.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetTimelineRow {
    id: String,
}

impl Tool for GetTimelineRow {
    type Output = TimelineDetails;

    async fn run(self, call: &CallContext) -> Result<TimelineDetails> {
        let id = RowId::parse(&self.id)?;
        Ok(call.hub.read(move |store| store.timeline_details(&id)).await?)
    }
}

/// A history row with the command's whole text.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetCommand {
    command_id: String,
}

impl Tool for GetCommand {
    type Output = HistoryRow;

    async fn run(self, call: &CallContext) -> Result<HistoryRow> {
        let id = self.command_id;
        let found =
            call.hub.store(move |store| store.command(&id)?.with_context(|| format!("there is no command `{id:.80}`")));
        Ok(found.await?.row)
    }
}

/// The results that the AI was given for a command.
#[derive(Deserialize, JsonSchema)]
pub struct GetAiView {
    command_id: String,
}

#[derive(Serialize, JsonSchema)]
pub struct AiView {
    #[serde(flatten)]
    given: GivenResults,
    /// Whether new results are kept.
    kept: bool,
}

impl Tool for GetAiView {
    type Output = AiView;

    async fn run(self, call: &CallContext) -> Result<AiView> {
        let id = self.command_id;
        let given = call.hub.read(move |store| store.given_results(&id)).await?;
        Ok(AiView { given, kept: call.hub.config.settings.database.keep_results })
    }
}

/// Returns once the history, the activity record or the scripts differ from `revision`, or after a while.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WaitForChange {
    revision: i64,
}

impl Tool for WaitForChange {
    type Output = Self;

    async fn run(self, call: &CallContext) -> Result<Self> {
        let began = Instant::now();
        loop {
            let revision = revision(call).await?;
            if revision != self.revision || began.elapsed() > CHANGE_WAIT {
                return Ok(Self { revision });
            }
            tokio::time::sleep(CHANGE_POLL_INTERVAL).await;
        }
    }
}

/// Taken before a listing, so that a change during it is noticed afterwards.
async fn revision(call: &CallContext) -> Result<i64> {
    Ok(call.hub.store(|store| store.revision()).await?)
}

/// Erases a row of the timeline or the history, with its command, that command's output and every call about it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EraseRow {
    id: Option<String>,
    command_id: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct ErasedRows {
    erased: usize,
}

impl Tool for EraseRow {
    type Output = ErasedRows;

    async fn run(self, call: &CallContext) -> Result<ErasedRows> {
        if call.caller.is_ai() {
            return Err(anyhow!("only the person can erase from the record").into());
        }
        let row = match (self.id, self.command_id) {
            (Some(id), None) => RowId::parse(&id)?,
            (None, Some(id)) => RowId::Command(id),
            _ => return Err(anyhow!("give either `id` or `command_id`").into()),
        };
        let erased = call.hub.store(move |store| store.erase_row(&row)).await?;
        let (outputs, path, count) = (call.hub.outputs.clone(), call.hub.config.database_path(), erased.rows());
        blocking(move || {
            erased.command_ids.iter().for_each(|id| outputs.remove(id));
            store::scrub(&path)
        })
        .await?;
        Ok(ErasedRows { erased: count })
    }
}
