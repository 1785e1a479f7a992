//! What a write or an edit would change in its file, as a unified diff.

use std::{fs, path::Path, time::Duration};

use anyhow::Context;
use similar::TextDiff;

use crate::{
    files::Edit,
    tools::{
        Result, blocking,
        pipeline::{Action, CallContext, FileChange},
    },
};

/// As large as the text that a call can write.
const MAX_COMPARED_BYTES: u64 = 8 << 20;
/// After this, the diff is still right but not the shortest.
const DIFF_TIME: Duration = Duration::from_secs(1);

/// An edit that could not be made is an error, so that nobody is asked about it.
pub async fn of(action: &Action, call: &CallContext) -> Result<Option<String>> {
    let Action::WriteFile { path, change } = action else { return Ok(None) };
    let (path, change, is_local) = (path.clone(), change.clone(), call.inner_shell().is_none());
    let secrets = call.hub.config.secrets.clone();
    blocking(move || {
        let present = is_local.then(|| read(&path)).flatten();
        let real_path = || dunce::canonicalize(&path).unwrap_or_else(|_| path.clone()).to_string_lossy().into_owned();
        let (heading, old, new) = match (change, present) {
            (FileChange::Append(text), _) => ("(added at the end of the file)".into(), String::new(), text.to_string()),
            (FileChange::Replace(text), Some(bytes)) => (real_path(), decode(&bytes), text.to_string()),
            (FileChange::Replace(text), None) => {
                let heading =
                    if is_local && !path.exists() { "(a new file)" } else { "(replaces all that is in the file)" };
                (heading.into(), String::new(), text.to_string())
            }
            (FileChange::Edit { old, new, all }, Some(bytes)) => {
                let edited = Edit::new(&old, &new, all)?
                    .sparing(&secrets)
                    .apply(&bytes)
                    .with_context(|| format!("could not edit {}", path.display()))?;
                (real_path(), decode(&bytes), decode(&edited.bytes))
            }
            (FileChange::Edit { old, new, all }, None) => {
                let heading = if all {
                    "(wherever this occurs in the file)"
                } else {
                    "(the one place where this occurs in the file)"
                };
                (heading.into(), old.to_string(), new.to_string())
            }
        };
        let diff = TextDiff::configure().timeout(DIFF_TIME).diff_lines(&old, &new);
        Ok(Some(format!("--- {heading}\n+++ {}\n{}", path.display(), diff.unified_diff())))
    })
    .await
}

fn read(path: &Path) -> Option<Vec<u8>> {
    fs::metadata(path).ok().filter(|file| file.is_file() && file.len() <= MAX_COMPARED_BYTES)?;
    fs::read(path).ok()
}

fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}
