//! `history --forget`: erases a text from everything that the home holds.

use std::{fs, io::Write, path::Path};

use anyhow::{Context, Result, ensure};

use super::history::one_line;
use crate::{config::Config, output::OutputStore, store};

/// A shorter text is in nearly every row, so it is most likely a slip.
const MIN_TEXT_CHARS: usize = 3;

pub fn run(text: &str, config: &Config) -> Result<()> {
    ensure!(
        text.trim().chars().count() >= MIN_TEXT_CHARS,
        "the text to forget must have {MIN_TEXT_CHARS} characters or more"
    );
    let path = config.database_path();
    let erased = store::forget(&path, text).with_context(|| format!("nothing was erased from {}", path.display()))?;

    let (permanent, mut outputs) = (config.home.join("output"), 0);
    for folder in store::run_dirs(&config.home).chain([permanent]) {
        let folder = OutputStore::new(folder.clone(), folder);
        outputs += folder.forget(text)?;
        erased.command_ids.iter().for_each(|id| folder.remove(id));
    }

    let (sound_copies, damaged_copies) = store::copies_of(&path);
    let logs = fs::read_dir(config.home.join("logs")).into_iter().flatten().flatten().map(|entry| entry.path());
    for file in damaged_copies.into_iter().chain(logs) {
        overwrite(&file, text).with_context(|| format!("{} still holds the text", file.display()))?;
    }
    for copy in sound_copies {
        store::forget(&copy, text).with_context(|| format!("{} may still hold the text", copy.display()))?;
        store::scrub(&copy)?;
    }
    store::scrub(&path)?;

    let mut out = std::io::stdout().lock();
    let counts = [
        ("commands", erased.command_ids.len()),
        ("calls", erased.calls),
        ("outputs", outputs),
        ("conversation labels", erased.conversation_labels),
        ("scripts", erased.scripts.len()),
    ];
    let counts: Vec<_> =
        counts.iter().filter(|(_, count)| *count > 0).map(|(what, count)| format!("{what}: {count}")).collect();
    match counts.is_empty() {
        true => writeln!(out, "No record holds that text.")?,
        false => writeln!(out, "Erased {}.", counts.join(", "))?,
    }
    erased
        .scripts
        .iter()
        .try_for_each(|name| Ok(writeln!(out, "The script \"{}\" held it, and is deleted.", one_line(name))?))
}

/// Puts stars in place of `text`. The file keeps its length, since a running server may be appending to it.
fn overwrite(file: &Path, text: &str) -> std::io::Result<()> {
    let mut bytes = fs::read(file)?;
    let starts: Vec<usize> = memchr::memmem::find_iter(&bytes, text).collect();
    if starts.is_empty() {
        return Ok(());
    }
    starts.into_iter().for_each(|start| bytes[start..start + text.len()].fill(b'*'));
    fs::File::options().write(true).open(file)?.write_all(&bytes)
}
