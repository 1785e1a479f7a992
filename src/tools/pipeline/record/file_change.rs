//! What a write changed in a file, as a unified diff.

use std::{
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
    time::Duration,
};

use similar::TextDiff;

use super::size;
use crate::secrets::Secrets;

/// A larger file is not read, since the write would wait for it.
const MAX_FILE_BYTES: u64 = 1 << 20;
/// Past this, the diff is still true but no longer the shortest.
const DIFF_TIME: Duration = Duration::from_millis(200);

pub struct FileBefore {
    path: PathBuf,
    text: Result<String, &'static str>,
}

impl FileBefore {
    pub async fn read(path: &Path) -> Option<Self> {
        let path = path.to_owned();
        crate::platform::run_blocking(move || Self { text: text_of(&path), path }).await.ok()
    }

    pub async fn diff(self, secrets: Secrets) -> Option<String> {
        let compare = move || match (self.text, text_of(&self.path)) {
            (Ok(old), Ok(new)) if old == new => "[no change]".into(),
            (Ok(old), Ok(new)) => {
                let [old, new] = [old, new].map(|text| secrets.mask(&text).into_owned());
                let diff = TextDiff::configure().timeout(DIFF_TIME).diff_lines(&old, &new);
                size::bounded_text(&diff.unified_diff().to_string())
            }
            (Err(why), _) | (_, Err(why)) => format!("[no diff: the file {why}]"),
        };
        crate::platform::run_blocking(compare).await.ok()
    }
}

/// A file that does not exist is empty. The error completes "the file".
fn text_of(path: &Path) -> Result<String, &'static str> {
    let bytes = match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        Ok(metadata) if !metadata.is_file() => return Err("is not a regular one"),
        Ok(metadata) if metadata.len() > MAX_FILE_BYTES => return Err("is over 1 MiB"),
        _ => fs::read(path).map_err(|_| "could not be read")?,
    };
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    if text.contains('\0') { Err("is binary") } else { Ok(text.into_owned()) }
}
