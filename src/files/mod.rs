//! Reads and edits text files as people save them. `read` and `edit` work on bytes from anywhere; `local` is this disk.

mod edit;
pub mod local;
mod read;
#[cfg(test)]
mod tests;

use anyhow::{Result, ensure};
use encoding_rs::{Encoding, UTF_8, UTF_16LE};

pub use self::{
    edit::{Edit, MAX_EDIT_BYTES},
    read::{FilePage, MAX_READ_BYTES, PageRequest},
};

/// How far a file is searched for the NUL that shows it to be binary, as git does.
const BINARY_SNIFF_BYTES: usize = 8000;

/// The encoding of a file that begins with `start`, and the length of its byte order mark. Refuses a binary file.
fn text_encoding(start: &[u8]) -> Result<(&'static Encoding, usize)> {
    let (encoding, bom_bytes) = marked_encoding(start)?;
    let sample = encoding.decode_without_bom_handling(&start[..start.len().min(BINARY_SNIFF_BYTES)]).0;
    ensure!(!sample.contains('\0'), "it is a binary file, not text");
    Ok((encoding, bom_bytes))
}

/// The same, by the byte order mark alone.
fn marked_encoding(start: &[u8]) -> Result<(&'static Encoding, usize)> {
    let is_utf32 = start.starts_with(b"\xff\xfe\0\0") || start.starts_with(b"\0\0\xfe\xff");
    ensure!(!is_utf32, "it is UTF-32, and only UTF-8 and UTF-16 are supported; use a shell command");
    Ok(Encoding::for_bom(start).unwrap_or((UTF_8, 0)))
}

/// `encoding` gives the byte order. encoding_rs itself only decodes UTF-16.
fn utf16_bytes(text: &str, encoding: &'static Encoding) -> impl Iterator<Item = u8> {
    text.encode_utf16().flat_map(if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes })
}
