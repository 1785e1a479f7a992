//! A unified diff of two commands' output, in bounded time and memory.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hasher};
use std::io;
use std::time::{Duration, Instant};

use anyhow::Result;
use similar::{Algorithm, DiffOp, DiffTag};

use super::line_reader::{Line, LineReader};
use super::page::{Page, PageBuilder, RESULT_LINE_BYTES, checked_limit};
use super::stored_output::{BLOCK_BYTES, StoredOutput};

/// The lines of each side that are compared, from the first difference on: a few megabytes of hashes.
const MAX_LINES: usize = 100_000;
/// Past this, the diff is still true but no longer the shortest. Tests expect the shortest on any machine.
const SEARCH_TIME: Duration = Duration::from_secs(if cfg!(test) { 600 } else { 2 });
/// More would not fit on a page.
const MAX_CONTEXT: usize = 10_000;

/// One side's lines, held as hashes, and read again only to be shown.
struct Side<'a> {
    output: &'a StoredOutput,
    reader: LineReader<'a>,
    lines: VecDeque<Line>,
    hashes: VecDeque<u64>,
}

impl<'a> Side<'a> {
    fn new(output: &'a StoredOutput) -> Self {
        Side { output, reader: LineReader::new(output), lines: VecDeque::new(), hashes: VecDeque::new() }
    }

    /// Takes in one more line, and returns its hash.
    fn advance(&mut self) -> io::Result<Option<u64>> {
        let Some(line) = self.reader.next_line()? else { return Ok(None) };
        let mut hasher = DefaultHasher::new();
        if let Some(bytes) = self.reader.buffered(&line) {
            hasher.write(bytes);
        } else {
            for at in line.span.clone().step_by(BLOCK_BYTES as usize) {
                hasher.write(&self.output.bytes(at..line.span.end.min(at + BLOCK_BYTES))?.1);
            }
        }
        self.lines.push_back(line);
        self.hashes.push_back(hasher.finish());
        Ok(self.hashes.back().copied())
    }

    fn forget_first(&mut self) {
        self.lines.pop_front();
        self.hashes.pop_front();
    }

    /// Takes in lines up to the limit, and returns the number of the first that is left out.
    fn fill(&mut self) -> io::Result<Option<u64>> {
        while self.lines.len() < MAX_LINES && self.advance()?.is_some() {}
        Ok(self.reader.next_line()?.map(|line| line.number))
    }

    /// A hunk's `START,COUNT`. As in every unified diff, lines count from 1, and an empty range names the line before.
    fn range(&self, start: usize, end: usize) -> String {
        let named = if start < end { Some(start) } else { start.checked_sub(1) };
        format!("{},{}", named.map_or(0, |index| self.lines[index].number + 1), end - start)
    }

    fn row(&self, sign: char, index: usize) -> io::Result<String> {
        Ok(format!("{sign}{}", self.output.excerpt(self.lines[index].span.clone(), RESULT_LINE_BYTES, None)?))
    }
}

enum Row {
    Text(String),
    Old(usize),
    New(usize),
    Both(usize),
}

impl StoredOutput {
    /// What changed from `older` to this. `offset` and `limit` count the diff's own lines.
    pub fn diff(&self, older: &StoredOutput, context: usize, offset: u64, limit: Option<u64>) -> Result<Page> {
        let context = context.min(MAX_CONTEXT);
        let (mut old, mut new) = (Side::new(older), Side::new(self));
        while matches!((old.advance()?, new.advance()?), (Some(one), Some(other)) if one == other) {
            // One more than the context, since a hunk that only adds lines is placed by the line before it.
            if old.lines.len() > context + 1 {
                old.forget_first();
                new.forget_first();
            }
        }
        let (old_rest, new_rest) = (old.fill()?, new.fill()?);
        let mut changes = compare(old.hashes.make_contiguous(), new.hashes.make_contiguous());
        let mut notes = Vec::new();
        if old_rest.or(new_rest).is_some() {
            // A change that reaches the limit may be no more than the limit's own edge.
            if changes.iter().filter(|change| change.tag() != DiffTag::Equal).count() > 1 {
                changes.pop_if(|change| change.tag() != DiffTag::Equal);
            }
            notes.push(format!("[... only {MAX_LINES} lines from the first difference on were compared]"));
        }
        if [older, self].iter().any(|output| output.contiguous_from(0).is_some_and(|range| range.end < output.end())) {
            notes.push("[... the middle of the output was not kept, and so was not compared]".into());
        }
        let hunks = similar::group_diff_ops(changes, context);
        if hunks.is_empty() {
            notes.insert(0, "[no difference]".into());
        }
        let rows =
            || hunks.iter().flat_map(|hunk| rows_of(hunk, &old, &new)).chain(notes.iter().cloned().map(Row::Text));

        let total_lines = rows().count() as u64;
        let limit = checked_limit(offset, limit, total_lines)?;
        let (mut page, mut next) = (PageBuilder::default(), offset);
        for row in rows().skip(offset as usize) {
            let text = match row {
                Row::Text(text) => text,
                Row::Old(index) => old.row('-', index)?,
                Row::New(index) => new.row('+', index)?,
                Row::Both(index) => new.row(' ', index)?,
            };
            if next - offset == limit || !page.add(text) {
                break;
            }
            next += 1;
        }
        Ok(Page { output: page.into_text(), total_lines, next_offset: (next < total_lines).then_some(next) })
    }
}

fn compare(old: &[u64], new: &[u64]) -> Vec<DiffOp> {
    similar::capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(Instant::now() + SEARCH_TIME))
}

fn rows_of(hunk: &[DiffOp], old: &Side, new: &Side) -> impl Iterator<Item = Row> {
    let (first, last) = (&hunk[0], &hunk[hunk.len() - 1]);
    let header = format!(
        "@@ -{} +{} @@",
        old.range(first.old_range().start, last.old_range().end),
        new.range(first.new_range().start, last.new_range().end)
    );
    let lines = hunk.iter().flat_map(|change| {
        let same = change.tag() == DiffTag::Equal;
        let removed = change.old_range().filter(move |_| !same).map(Row::Old);
        removed.chain(change.new_range().map(if same { Row::Both } else { Row::New }))
    });
    std::iter::once(Row::Text(header)).chain(lines)
}
