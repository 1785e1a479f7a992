//! Where output lies on disk.
//!
//! Output is cut into segments, so that a flood's middle can be dropped without rewriting anything. The first is
//! `ID.out`, and for most commands the only one. Later ones are `ID.more/BYTE-LINE`, named by where they start.
//! An empty `ID.cut` says that the rest could not be written; even a full disk has room for an empty file.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::stored_output::{Offset, StoredOutput};
use super::writer::Writer;

const FIRST: &str = "out";
const LATER: &str = "more";
const CUT: &str = "cut";

#[derive(Clone, Debug)]
pub struct OutputStore {
    temporary: PathBuf,
    permanent: PathBuf,
    /// The ids that are still being written, which the quota leaves alone.
    running: Arc<Mutex<HashSet<String>>>,
}

impl OutputStore {
    /// `temporary` holds output for this server's life, `permanent` that of failed commands and scripts.
    pub fn new(temporary: PathBuf, permanent: PathBuf) -> Self {
        OutputStore { temporary, permanent, running: Arc::default() }
    }

    pub fn writer(&self, id: &str) -> Writer {
        Writer::new(self.clone(), id)
    }

    /// The output as it is now. Its files stay open, so the writer may go on, move or drop them.
    pub fn open(&self, id: &str) -> Option<StoredOutput> {
        // In the order that a finishing writer moves them, so that neither is missed.
        let first = self.paths(id, FIRST).find_map(|path| File::open(path).ok())?;
        let later = self.paths(id, LATER).find_map(|path| fs::read_dir(path).ok());
        let later = later.into_iter().flatten().flatten().filter_map(|entry| {
            let name = entry.file_name();
            let (byte, line) = name.to_str()?.split_once('-')?;
            Some((Offset { byte: byte.parse().ok()?, line: line.parse().ok()? }, File::open(entry.path()).ok()?))
        });
        StoredOutput::from_segments(later.chain([(Offset::default(), first)]).collect()).ok()
    }

    pub fn remove(&self, id: &str) {
        self.paths(id, FIRST).chain(self.paths(id, CUT)).for_each(|path| drop(fs::remove_file(path)));
        self.paths(id, LATER).for_each(|path| drop(fs::remove_dir_all(path)));
    }

    /// Whether a fault, such as a full disk, kept the end of the output from being written.
    pub fn is_cut(&self, id: &str) -> bool {
        self.paths(id, CUT).any(|path| path.exists())
    }

    pub(super) fn mark_cut(&self, id: &str) {
        self.paths(id, CUT).take(1).for_each(|path| drop(File::create(path)));
    }

    /// Removes every output that holds `text`, and gives their number.
    pub fn forget(&self, text: &str) -> anyhow::Result<usize> {
        let files = self.folders().into_iter().flat_map(fs::read_dir).flatten().flatten();
        let ids: HashSet<String> = files.filter_map(|file| id_of(&file.path()).map(str::to_owned)).collect();
        let mut removed = 0;
        for id in ids {
            if self.open(&id).map_or(Ok(false), |output| output.holds(text))? {
                self.remove(&id);
                anyhow::ensure!(self.open(&id).is_none(), "the output of the command {id} could not be removed");
                removed += 1;
            }
        }
        Ok(removed)
    }

    pub(super) fn folders(&self) -> [&Path; 2] {
        [&self.temporary, &self.permanent]
    }

    pub(super) fn running(&self) -> MutexGuard<'_, HashSet<String>> {
        self.running.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Where a running command's segment goes.
    pub(super) fn segment(&self, id: &str, start: Offset) -> io::Result<PathBuf> {
        let first = self.paths(id, FIRST).next().ok_or_else(|| io::Error::other("the command's id is not valid"))?;
        Ok(match start.byte {
            0 => first,
            byte => first.with_extension(LATER).join(format!("{byte}-{}", start.line)),
        })
    }

    pub(super) fn make_permanent(&self, id: &str) -> io::Result<()> {
        fs::create_dir_all(&self.permanent)?;
        for kind in [CUT, LATER, FIRST] {
            if let [from, to] = &self.paths(id, kind).collect::<Vec<_>>()[..]
                && from.exists()
            {
                fs::rename(from, to)?;
            }
        }
        Ok(())
    }

    /// The temporary path, then the permanent one; none for an id that we could not have made.
    fn paths(&self, id: &str, kind: &str) -> impl Iterator<Item = PathBuf> {
        let valid = !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
        self.folders().into_iter().filter(move |_| valid).map(move |folder| folder.join(format!("{id}.{kind}")))
    }
}

/// The id of the command that a file or folder in the output folders belongs to.
pub(super) fn id_of(path: &Path) -> Option<&str> {
    path.extension()
        .filter(|&kind| [FIRST, LATER, CUT].iter().any(|known| kind == *known))
        .and(path.file_stem()?.to_str())
}
