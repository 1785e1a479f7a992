//! Holds all kept output to one limit, by removing the oldest.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::time::SystemTime;

use super::output_store::{OutputStore, id_of};

const MAX_BYTES: u64 = 512 << 20;
/// The least that a file takes on disk. Counting it also bounds the number of files.
const BLOCK_BYTES: u64 = 4096;

pub struct Quota {
    outputs: OutputStore,
    pub(super) limit: u64,
    /// What may be added before the output folders are measured again.
    allowance: u64,
}

impl Quota {
    pub fn new(outputs: OutputStore) -> Self {
        Quota { outputs, limit: MAX_BYTES, allowance: 0 }
    }

    /// Counts a finished command's output.
    pub fn add(&mut self, bytes: u64) {
        let bytes = bytes.next_multiple_of(BLOCK_BYTES);
        self.allowance = self.allowance.checked_sub(bytes).unwrap_or_else(|| self.make_room());
    }

    /// Frees a sixteenth of the limit, so that measuring is rare, and returns it as the next allowance.
    /// No more is allowed even when there is room, because another server may be filling the same folder.
    fn make_room(&self) -> u64 {
        let room = self.limit / 16;
        // Summed first, since a list of every command's output takes megabytes, which the allocator then keeps.
        if self.files().map(|(_, _, bytes)| bytes).sum::<u64>() + room > self.limit {
            self.remove_oldest(self.limit - room);
        }
        room
    }

    fn remove_oldest(&self, most_bytes: u64) {
        let mut outputs: HashMap<String, (SystemTime, u64)> = HashMap::new();
        for (id, changed, bytes) in self.files() {
            let output = outputs.entry(id).or_insert((changed, 0));
            *output = (output.0.max(changed), output.1 + bytes);
        }
        let mut total: u64 = outputs.values().map(|(_, bytes)| bytes).sum();
        let mut oldest_first: Vec<_> = outputs.into_iter().collect();
        oldest_first.sort_unstable_by_key(|(_, (changed, _))| *changed);
        for (id, (_, bytes)) in oldest_first {
            if total > most_bytes && !self.outputs.running().contains(&id) {
                self.outputs.remove(&id);
                total -= bytes;
            }
        }
    }

    /// Each file or folder in the output folders: its command's id, when it last changed, and its size.
    fn files(&self) -> impl Iterator<Item = (String, SystemTime, u64)> {
        self.outputs.folders().into_iter().flat_map(fs::read_dir).flatten().flatten().filter_map(|entry| {
            let path = entry.path();
            let (id, (changed, bytes)) = (id_of(&path)?, measure(&path)?);
            Some((id.to_owned(), changed, bytes))
        })
    }
}

/// When a file, or a folder of files, last changed, and its size.
fn measure(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = fs::symlink_metadata(path).ok()?;
    let bytes = match metadata.is_dir() {
        true => fs::read_dir(path).ok()?.flatten().flat_map(|entry| entry.metadata()).map(|file| file.len()).sum(),
        false => metadata.len(),
    };
    Some((metadata.modified().ok()?, bytes.next_multiple_of(BLOCK_BYTES)))
}
