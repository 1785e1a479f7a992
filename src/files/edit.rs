//! Replaces text in a file's bytes, and leaves every other byte as it was.

use std::{borrow::Cow, ops::Range};

use anyhow::{Context, Result, bail, ensure};
use encoding_rs::{Encoding, UTF_8};
use memchr::{memchr, memchr_iter, memmem, memrchr};

use super::{text_encoding, utf16_bytes};
use crate::secrets::Secrets;

/// An edit holds a few copies of the file in memory. Source and settings files are far smaller.
pub const MAX_EDIT_BYTES: u64 = 32 << 20;

/// `\n` and `\r\n` in `old` match either line end.
pub struct Edit {
    old: String,
    new: String,
    all: bool,
    secrets: Secrets,
}

pub struct Edited {
    pub bytes: Vec<u8>,
    pub replaced: usize,
}

impl Edit {
    pub fn new(old: &str, new: &str, all: bool) -> Result<Self> {
        let [old, new] = [old, new].map(|text| text.replace("\r\n", "\n"));
        ensure!(!old.is_empty(), "`old` is empty; to make a file or add to its end, use write_file");
        ensure!(old != new, "`old` and `new` are the same, line ends aside, so there is nothing to change");
        Ok(Self { old, new, all, secrets: Secrets::default() })
    }

    /// `old` then matches no part of a secret. Otherwise the count of matches would spell one out, a letter at a time.
    pub fn sparing(self, secrets: &Secrets) -> Self {
        Self { secrets: secrets.clone(), ..self }
    }

    pub fn apply(&self, file: &[u8]) -> Result<Edited> {
        ensure!(file.len() as u64 <= MAX_EDIT_BYTES, too_large_to_edit());
        let (encoding, bom_bytes) = text_encoding(file)?;
        let (bom, body) = file.split_at(bom_bytes);
        let text = decode(body, encoding)?;
        // In an unknown encoding, only ASCII is sure to mean the same bytes.
        let is_valid = str::from_utf8(&text).is_ok();
        ensure!(
            is_valid || (self.old.is_ascii() && self.new.is_ascii()),
            "it is not valid UTF-8, so `old` and `new` must be ASCII; for other text, use a shell command"
        );
        let mut lines = without_crs(&text);
        self.hide_secrets(&mut lines);
        let count = self.count_matches(&lines)?;
        let growth = self.new.len().saturating_sub(self.old.len()).saturating_mul(count);
        ensure!(growth as u64 <= MAX_EDIT_BYTES, "the edit would add over {} MiB", MAX_EDIT_BYTES >> 20);

        let mut edited = Vec::with_capacity(text.len() + growth);
        let (mut copied, mut offsets, mut line_ends) = (0, Offsets::new(&text), LineEnds::new(&text));
        let (prefix, suffix) = self.unchanged_ends();
        for start in memmem::find_iter(&lines, &self.old) {
            // In Shift JIS and GBK, a byte from `0` up can be the second half of a character.
            let may_split_character = start > 0 && !lines[start - 1].is_ascii() && lines[start] >= b'0';
            ensure!(is_valid || !may_split_character, "it is not valid UTF-8, and `old` may start inside a character");
            let changed = offsets.in_file(start + prefix)..offsets.in_file(start + self.old.len() - suffix);
            edited.extend_from_slice(&text[copied..changed.start]);
            line_ends.write(&self.new.as_bytes()[prefix..self.new.len() - suffix], changed.clone(), &mut edited);
            copied = changed.end;
        }
        edited.extend_from_slice(&text[copied..]);
        Ok(Edited { bytes: encode(bom, edited, encoding)?, replaced: count })
    }

    /// Overwrites them with a byte that is in no UTF-8 text.
    fn hide_secrets(&self, lines: &mut [u8]) {
        if self.secrets.is_on() {
            let mut text = String::with_capacity(lines.len());
            for chunk in lines.utf8_chunks() {
                text.extend([chunk.valid(), &"?".repeat(chunk.invalid().len())]);
            }
            self.secrets.ranges(&text).into_iter().for_each(|range| lines[range].fill(0xff));
        }
    }

    fn count_matches(&self, lines: &[u8]) -> Result<usize> {
        let Some(first) = memmem::find(lines, self.old.as_bytes()) else {
            let scope = if self.secrets.is_on() { " outside secrets" } else { "" };
            bail!("`old` occurs 0 times{scope}; read the file, and copy the text exactly, with its indentation");
        };
        let count = memmem::find_iter(lines, &self.old).count();
        // Matches that overlap, such as `aa` in `aaa`, leave the place in doubt too.
        let is_unique = memmem::find(&lines[first + 1..], self.old.as_bytes()).is_none();
        ensure!(
            self.all || is_unique,
            "`old` occurs {} times; include more of the text around it, or set `all`",
            count.max(2)
        );
        Ok(count)
    }

    /// How many bytes `old` and `new` share at the start and at the end. Those are context, and keep their line ends.
    fn unchanged_ends(&self) -> (usize, usize) {
        let (old, new) = (self.old.as_bytes(), self.new.as_bytes());
        let prefix = old.iter().zip(new).take_while(|(a, b)| a == b).count();
        let suffix = old[prefix..].iter().rev().zip(new[prefix..].iter().rev()).take_while(|(a, b)| a == b).count();
        (prefix, suffix)
    }
}

pub(super) fn too_large_to_edit() -> String {
    format!("it is over the limit of {} MiB for an edit; use a shell command", MAX_EDIT_BYTES >> 20)
}

/// UTF-16 becomes UTF-8. Other bytes stay as they are, valid or not.
fn decode<'a>(body: &'a [u8], encoding: &'static Encoding) -> Result<Cow<'a, [u8]>> {
    if encoding == UTF_8 {
        return Ok(body.into());
    }
    let text = encoding.decode_without_bom_handling_and_without_replacement(body);
    Ok(text.context("it is not valid UTF-16, so an edit could damage it")?.into_owned().into_bytes().into())
}

fn encode(bom: &[u8], mut text: Vec<u8>, encoding: &'static Encoding) -> Result<Vec<u8>> {
    if encoding == UTF_8 {
        text.splice(..0, bom.iter().copied());
        return Ok(text);
    }
    Ok(bom.iter().copied().chain(utf16_bytes(str::from_utf8(&text)?, encoding)).collect())
}

/// `text` with each CRLF as LF.
fn without_crs(text: &[u8]) -> Vec<u8> {
    let (mut lines, mut from) = (Vec::with_capacity(text.len()), 0);
    for cr in memmem::find_iter(text, "\r\n") {
        lines.extend_from_slice(&text[from..cr]);
        from = cr + 1;
    }
    lines.extend_from_slice(&text[from..]);
    lines
}

/// Turns ascending offsets in the result of `without_crs` into offsets in the file. An LF's offset is that of its CR.
struct Offsets<'a> {
    crs: std::iter::Peekable<memmem::FindIter<'a, 'static>>,
    passed: usize,
}

impl<'a> Offsets<'a> {
    fn new(text: &'a [u8]) -> Self {
        Self { crs: memmem::find_iter(text, "\r\n").peekable(), passed: 0 }
    }

    fn in_file(&mut self, offset: usize) -> usize {
        while self.crs.next_if(|&cr| cr < offset + self.passed).is_some() {
            self.passed += 1;
        }
        offset + self.passed
    }
}

/// Gives new lines the ends of those that they replace, in turn, and then that of the line where the change ends.
struct LineEnds<'a> {
    text: &'a [u8],
    /// The LF that ends the line of the latest change, kept so that a long line is searched only once.
    next_lf: Option<usize>,
    last_lf: Option<usize>,
}

impl<'a> LineEnds<'a> {
    fn new(text: &'a [u8]) -> Self {
        Self { text, next_lf: memchr(b'\n', text), last_lf: memrchr(b'\n', text) }
    }

    fn write(&mut self, new: &[u8], replaced: Range<usize>, out: &mut Vec<u8>) {
        if self.next_lf.is_some_and(|lf| lf < replaced.end) {
            self.next_lf = memchr(b'\n', &self.text[replaced.end..]).map(|lf| replaced.end + lf);
        }
        let mut replaced_lfs = memchr_iter(b'\n', &self.text[replaced.clone()]).map(|lf| replaced.start + lf);
        for &byte in new {
            let model = if byte == b'\n' { replaced_lfs.next().or(self.next_lf).or(self.last_lf) } else { None };
            if model.is_some_and(|lf| self.text[..lf].ends_with(b"\r")) {
                out.push(b'\r');
            }
            out.push(byte);
        }
    }
}
