//! The way back to a command's whole output.

use anyhow::{Context, anyhow, bail};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    CallContext, Result, Tool,
    arguments::{ContextLines, Pattern},
    blocking,
};
use crate::{
    actors::Hub,
    client_limits::json_length,
    filter::Reducer,
    output::{OutputStore, Page, StoredOutput},
    store::StoredCommand,
    transcript::Lines,
};

const DIFF_CONTEXT_LINES: usize = 3;
/// Few requests copy a long output, and none holds much memory.
const TEXT_PIECE_BYTES: u64 = 1 << 20;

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
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
}

impl Tool for GetCommandOutput {
    type Output = Excerpt;

    async fn run(self, call: &CallContext) -> Result<Excerpt> {
        let Self { command_id, raw, offset, limit, grep, context, diff_with } = self;
        let (command, kept) = find(&call.hub, command_id).await?;
        let older = match diff_with {
            Some(_) if grep.is_some() => return Err(anyhow!("give `grep` or `diff_with`, not both").into()),
            Some(id) => Some(find(&call.hub, id).await?),
            None => None,
        };
        let (rules, context, from) = (call.hub.rules.clone(), context.map(|lines| lines.0), offset.unwrap_or(0));
        let row = &command.row;
        // Rows from powershell-terminal-mcp may have only `success`.
        let exit_code = row.exit_code.map(|code| code as i32).or(row.success.map(|success| (!success).into()));
        let (outputs, room) = (call.hub.outputs.clone(), call.hub.client.limits().text_room());
        blocking(move || {
            let mut notice = cut_notice(&outputs, &command, &kept)?;
            if let (None, Some((command, output))) = (&notice, &older) {
                notice = cut_notice(&outputs, command, output)?;
            }
            if older.is_none() && grep.is_none() && !raw && offset.or(limit).is_none() {
                let reducer = Reducer::new(rules, &command.row.command_text, None, 0);
                return Ok(Excerpt { notice, ..reduce(&kept, reducer, exit_code, room)? });
            }
            let page = page_within(room, limit, |limit| match (&older, &grep) {
                (Some((_, older)), _) => kept.diff(older, context.unwrap_or(DIFF_CONTEXT_LINES), from, limit),
                (None, Some(pattern)) => kept.grep(&pattern.0, context.unwrap_or(0), from, limit),
                (None, None) => kept.page(from, limit),
            });
            let Page { output, total_lines, next_offset } = match (page, &notice) {
                (Err(fault), Some(notice)) => bail!("{fault:#}; {notice}"),
                (page, _) => page?,
            };
            Ok(Excerpt { output, total_lines, next_offset, omitted_lines: None, notice })
        })
        .await
    }
}

/// Reads the page again with a lower limit until it takes at most `room` as JSON, so that `next_offset` stays true.
fn page_within(
    room: usize,
    mut limit: Option<u64>,
    read: impl Fn(Option<u64>) -> anyhow::Result<Page>,
) -> anyhow::Result<Page> {
    loop {
        let page = read(limit)?;
        let (length, rows) =
            (json_length(&page.output), (page.output.lines().count() as u64).min(limit.unwrap_or(u64::MAX)));
        if length <= room || rows <= 1 {
            return Ok(page);
        }
        limit = Some((rows * room as u64 / length as u64).max(1));
    }
}

fn reduce(kept: &StoredOutput, mut reducer: Reducer, exit_code: Option<i32>, room: usize) -> anyhow::Result<Excerpt> {
    kept.each_batch(|text| reducer.push(&Lines { text: text.to_owned(), red: Vec::new() }))?;
    let (reduced, total_lines) = (reducer.within_json(room).finish(exit_code), kept.total_lines()?);
    Ok(Excerpt {
        output: reduced.text,
        total_lines,
        next_offset: reduced.next_offset,
        omitted_lines: Some(reduced.omitted_lines).filter(|lines| *lines > 0),
        notice: None,
    })
}

/// Says so if some of the output is missing.
fn cut_notice(outputs: &OutputStore, command: &StoredCommand, output: &StoredOutput) -> anyhow::Result<Option<String>> {
    // powershell-terminal-mcp counted lines in its own way.
    let printed = command.line_count.filter(|_| command.output.is_none()).unwrap_or(0);
    let (id, kept) = (&command.row.command_id, output.total_lines()?);
    let cause = match outputs.is_cut(id) {
        true => "the rest could not be written; the disk may be full",
        false if output.is_incomplete || printed as u64 > kept => {
            "the rest has been deleted, or could not be written to the disk"
        }
        false => return Ok(None),
    };
    Ok(Some(format!("only {kept} lines of `{id}` are left, since {cause}")))
}

async fn find(hub: &Hub, id: String) -> Result<(StoredCommand, StoredOutput)> {
    let stored = hub.store(move |store| {
        store.command(&id)?.with_context(|| {
            format!(
                "there is no command `{id:.80}`, or its history was deleted; get_command_history lists the known ones"
            )
        })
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
        .or_else(|| stored.output.clone().or(printed_nothing).map(StoredOutput::from_text));
    let kept = kept.with_context(|| {
        format!("the output of `{id}` is no longer kept, or its file was deleted; only that of failed commands and scripts outlasts its server, up to 512 MiB in all")
    })?;
    Ok((stored, kept))
}

/// For the page: a command's exact output, a piece at a time, with no line shortened.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetOutputText {
    command_id: String,
    /// The `next` of the piece before
    from: Option<u64>,
}

#[derive(Serialize, JsonSchema)]
pub struct OutputText {
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    incomplete: Option<bool>,
}

impl Tool for GetOutputText {
    type Output = OutputText;

    async fn run(self, call: &CallContext) -> Result<OutputText> {
        let (command, output) = find(&call.hub, self.command_id).await?;
        let outputs = call.hub.outputs.clone();
        blocking(move || {
            let mut piece = output.text_from(self.from.unwrap_or(0), TEXT_PIECE_BYTES)?;
            let cut = if piece.next.is_none() { cut_notice(&outputs, &command, &output)? } else { None };
            piece.text.extend(cut.iter().map(|notice| format!("\n[... {notice}]")));
            Ok(OutputText {
                text: piece.text,
                next: piece.next,
                incomplete: (piece.has_gap || cut.is_some()).then_some(true),
            })
        })
        .await
    }
}
