//! One page of a text file's lines, in bounded memory.

use std::io::Read;

use anyhow::{Result, ensure};
use memchr::memchr_iter;
use schemars::JsonSchema;
use serde::Serialize;

use super::text_encoding;
use crate::secrets::{CONTEXT_BYTES, Ending, Secrets};

/// Counting a file's lines means reading all of it, which past this could outlast a client's wait.
pub const MAX_READ_BYTES: u64 = 2 << 30;
const BLOCK_BYTES: u64 = 256 << 10;

pub struct PageRequest {
    /// The first line, counted from 0.
    pub offset: u64,
    pub limit: Option<u64>,
    pub max_bytes: usize,
    pub secrets: Secrets,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FilePage {
    pub content: String,
    pub total_lines: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
}

/// What one pass over a file keeps of it.
#[derive(Default)]
struct Scan {
    /// The end of what comes before `text`, where a secret may begin.
    before: String,
    /// From the start of the first line asked for: more than a page, or else all the rest.
    text: String,
    /// The file goes on after `text`.
    is_cut: bool,
    total_lines: u64,
    has_invalid_text: bool,
}

impl PageRequest {
    pub fn read(&self, file: impl Read) -> Result<FilePage> {
        ensure!(self.limit != Some(0), "`limit` is 0; it must be at least 1");
        let Scan { before, text, is_cut, total_lines, has_invalid_text } = self.scan(file)?;
        let offset = self.offset;
        ensure!(offset < total_lines.max(1), "`offset` {offset} is past the end: it has {total_lines} lines, from 0");

        let ending = if is_cut { Ending::Unfinished } else { Ending::Complete };
        let text = self.secrets.mask_after(&before, &text, ending).replace("\r\n", "\n");
        let (mut length, mut shown, mut notices) = (0, 0, Vec::new());
        for line in text.split_inclusive('\n') {
            let is_whole = line.ends_with('\n') || !is_cut;
            if !is_whole || length + line.len() > self.max_bytes || self.limit == Some(shown) {
                break;
            }
            (length, shown) = (length + line.len(), shown + 1);
        }
        if shown == 0 && !text.is_empty() {
            (length, shown) = (text.floor_char_boundary(self.max_bytes), 1);
            notices.push(format!("Line {offset} is cut after {length} bytes; use a shell command for the rest of it."));
        }
        let content = text[..length].to_owned();
        if has_invalid_text && content.contains('\u{fffd}') {
            notices.push("Bytes that are not valid text show as \u{fffd}. Writing this back would lose them.".into());
        }
        Ok(FilePage {
            content,
            total_lines,
            next_offset: Some(offset + shown).filter(|next| *next < total_lines),
            notice: (!notices.is_empty()).then(|| notices.join("\n")),
        })
    }

    fn scan(&self, mut file: impl Read) -> Result<Scan> {
        // Half of what is kept may be the CRs that the page leaves out.
        let kept_bytes = 2 * self.max_bytes + CONTEXT_BYTES;
        let (mut scan, mut decoder, mut is_mid_line) = (Scan::default(), None, false);
        let (mut block, mut text, mut total_bytes) = (Vec::new(), String::new(), 0);
        loop {
            block.clear();
            total_bytes += file.by_ref().take(BLOCK_BYTES).read_to_end(&mut block)? as u64;
            ensure!(total_bytes <= MAX_READ_BYTES, too_large_to_read());
            let decoder = match &mut decoder {
                Some(decoder) => decoder,
                None => decoder.insert(text_encoding(&block)?.0.new_decoder_with_bom_removal()),
            };
            text.clear();
            text.reserve(decoder.max_utf8_buffer_length(block.len()).unwrap_or_default());
            scan.has_invalid_text |= decoder.decode_to_string(&block, &mut text, block.is_empty()).2;

            let line_ends = memchr_iter(b'\n', text.as_bytes());
            let line_count = line_ends.clone().count() as u64;
            let start = match self.offset.saturating_sub(scan.total_lines) {
                0 => Some(0),
                skipped if skipped <= line_count => line_ends.clone().nth(skipped as usize - 1).map(|end| end + 1),
                _ => None,
            };
            let (skipped, wanted) = text.split_at(start.unwrap_or(text.len()));
            scan.before.push_str(skipped);
            scan.before.drain(..scan.before.floor_char_boundary(scan.before.len().saturating_sub(CONTEXT_BYTES)));
            let (kept, rest) = wanted.split_at(wanted.ceil_char_boundary(kept_bytes.saturating_sub(scan.text.len())));
            scan.text.push_str(kept);
            scan.is_cut |= !rest.is_empty();
            scan.total_lines += line_count;
            is_mid_line = text.bytes().last().map_or(is_mid_line, |last| last != b'\n');
            if block.is_empty() {
                scan.total_lines += u64::from(is_mid_line);
                return Ok(scan);
            }
        }
    }
}

pub(super) fn too_large_to_read() -> String {
    format!("it is over the limit of {} GiB; use a shell command", MAX_READ_BYTES >> 30)
}
