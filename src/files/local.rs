//! Reads, edits and writes files on this machine.

use std::{
    borrow::Cow,
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom, Write},
    path::Path,
};

use anyhow::{Context, Result, ensure};
use encoding_rs::UTF_8;

use super::{
    Edit, FilePage, MAX_EDIT_BYTES, MAX_READ_BYTES, PageRequest, edit::too_large_to_edit, marked_encoding,
    read::too_large_to_read, utf16_bytes,
};
use crate::atomic_file;

pub fn read(path: &Path, request: &PageRequest) -> Result<FilePage> {
    let read = || {
        ensure!(file_size(path)? <= MAX_READ_BYTES, too_large_to_read());
        request.read(File::open(path)?)
    };
    read().with_context(|| format!("could not read {}", path.display()))
}

/// Returns how many times the text was replaced.
pub fn edit(path: &Path, edit: &Edit) -> Result<usize> {
    let apply = || {
        ensure!(file_size(path)? <= MAX_EDIT_BYTES, too_large_to_edit());
        let (mut file, mut before) = (File::options().read(true).write(true).open(path)?, Vec::new());
        Read::take(&file, MAX_EDIT_BYTES + 1).read_to_end(&mut before)?;
        let edited = edit.apply(&before)?;
        if let Err(fault) = overwrite(&mut file, &before, &edited.bytes) {
            // The first fault is the one to report, whether or not this works.
            let _ = write_at(&mut file, 0, &before).and(file.set_len(before.len() as u64));
            return Err(fault.into());
        }
        Ok(edited.replaced)
    };
    apply().with_context(|| format!("could not edit {}", path.display()))
}

/// Text that is added to a UTF-16 file, which is what `>` makes in Windows PowerShell, is written as UTF-16 too.
/// Returns how many bytes were written.
pub fn write(path: &Path, text: &str, append: bool) -> Result<usize> {
    let start = append.then(|| first_bytes(path).ok()).flatten().unwrap_or_default();
    let (encoding, _) = marked_encoding(&start)?;
    let bytes: Cow<[u8]> =
        if encoding == UTF_8 { text.as_bytes().into() } else { utf16_bytes(text, encoding).collect() };
    atomic_file::write(path, &bytes, append)?;
    Ok(bytes.len())
}

/// Enough for any byte order mark.
fn first_bytes(path: &Path) -> Result<Vec<u8>> {
    file_size(path)?;
    let mut start = Vec::new();
    File::open(path)?.take(4).read_to_end(&mut start)?;
    Ok(start)
}

/// Refuses anything but a file, since opening a pipe or a device could wait for ever.
fn file_size(path: &Path) -> Result<u64> {
    let metadata = fs::metadata(path)?;
    ensure!(metadata.is_file(), "it is a folder or a device, not a file");
    Ok(metadata.len())
}

/// In place, since a new file would lose the hard links, owner and access list. What the file grows by is written
/// first, so that a full disk stops the edit before any old byte has changed.
fn overwrite(file: &mut File, before: &[u8], after: &[u8]) -> io::Result<()> {
    let shared = before.len().min(after.len());
    let unchanged = before.iter().zip(after).take_while(|(old, new)| old == new).count();
    write_at(file, shared, &after[shared..])?;
    write_at(file, unchanged, &after[unchanged..shared])?;
    file.set_len(after.len() as u64)?;
    file.sync_all()
}

fn write_at(file: &mut File, offset: usize, bytes: &[u8]) -> io::Result<()> {
    file.seek(SeekFrom::Start(offset as u64))?;
    file.write_all(bytes)
}
