//! The way back to a command's whole output.

use anyhow::{Context, anyhow};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    CallContext, Result, Tool,
    arguments::{ContextLines, Pattern},
    blocking,
};
use crate::{
    actors::Hub,
    command::CommandResult,
    filter::Reducer,
    output::{Page, StoredOutput},
    store::HistoryRow,
    transcript::Lines,
};

const DIFF_CONTEXT_LINES: usize = 3;

/// Get more of a command's output without running it again: page through it, search it, or compare it with another
/// command's. With command_id alone, it is reduced as before.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetCommandOutput {
    command_id: String,
    /// Unreduced, a page at a time
    #[serde(default)]
    raw: bool,
    /// First line, counted from 0 as in the gap markers
    offset: Option<u64>,
    /// Most lines
    limit: Option<u64>,
    /// A regex: only matching lines, numbered
    grep: Option<Pattern>,
    /// Lines around each match or change
    context: Option<ContextLines>,
    /// An earlier command_id
    diff_with: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Excerpt {
    output: String,
    total_lines: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    omitted_lines: Option<u64>,
}

impl Tool for GetCommandOutput {
    type Output = Excerpt;

    async fn run(self, call: &CallContext) -> Result<Excerpt> {
        let Self { command_id, raw, offset, limit, grep, context, diff_with } = self;
        let (row, kept) = find(&call.hub, command_id).await?;
        let older = match diff_with {
            Some(_) if grep.is_some() => return Err(anyhow!("give `grep` or `diff_with`, not both").into()),
            Some(id) => Some(find(&call.hub, id).await?.1),
            None => None,
        };
        let (rules, context, from) = (call.hub.rules.clone(), context.map(|lines| lines.0), offset.unwrap_or(0));
        // Rows from powershell-terminal-mcp may have only `success`.
        let exit_code = row.exit_code.map(|code| code as i32).or(row.success.map(|success| (!success).into()));
        blocking(move || {
            let Page { output, total_lines, next_offset } = match (older, grep) {
                (Some(older), _) => kept.diff(&older, context.unwrap_or(DIFF_CONTEXT_LINES), from, limit)?,
                (None, Some(pattern)) => kept.grep(&pattern.0, context.unwrap_or(0), from, limit)?,
                _ if raw || offset.or(limit).is_some() => kept.page(from, limit)?,
                _ => return reduce(&kept, Reducer::new(rules, &row.command_text, None, 0), exit_code),
            };
            Ok(Excerpt { output, total_lines, next_offset, omitted_lines: None })
        })
        .await
    }
}

fn reduce(kept: &StoredOutput, mut reducer: Reducer, exit_code: Option<i32>) -> anyhow::Result<Excerpt> {
    kept.each_batch(|text| reducer.push(&Lines { text: text.to_owned(), red: Vec::new() }))?;
    let (reduced, total_lines) = (reducer.finish(exit_code), kept.total_lines()?);
    Ok(Excerpt {
        output: reduced.text,
        total_lines,
        next_offset: reduced.next_offset,
        omitted_lines: Some(reduced.omitted_lines).filter(|lines| *lines > 0),
    })
}

async fn find(hub: &Hub, id: String) -> Result<(HistoryRow, StoredOutput)> {
    let stored = hub.store(move |store| {
        store
            .command(&id)?
            .with_context(|| format!("there is no command `{id:.80}`; get_command_history lists the known ones"))
    });
    let stored = stored.await?;
    let id = &stored.row.command_id;
    let live = match hub.sessions().await?.into_iter().find(|session| session.name.as_str() == stored.row.session) {
        Some(session) => session.peek(id.as_str().into()).await,
        None => None,
    };
    let printed_nothing = (stored.line_count == Some(0)).then(String::new);
    let kept = live
        .or_else(|| hub.outputs.open(id))
        .or_else(|| stored.output.or(printed_nothing).map(StoredOutput::from_text));
    let kept = kept.with_context(|| {
        format!("the output of `{id}` is no longer kept: only that of failed commands and scripts outlasts its server, up to 512 MiB in all")
    })?;
    Ok((stored.row, kept))
}

/// For the page: the results that the AI was given for a command.
#[derive(Deserialize, JsonSchema)]
pub struct GetAiView {
    command_id: String,
}

#[derive(Serialize, JsonSchema)]
pub struct AiView {
    results: Vec<CommandResult>,
}

impl Tool for GetAiView {
    type Output = AiView;

    async fn run(self, call: &CallContext) -> Result<AiView> {
        Ok(AiView { results: call.hub.recall(self.command_id.as_str().into()).await? })
    }
}
