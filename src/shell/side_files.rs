//! The private folder through which text passes between the server and one shell's hooks.

use std::{fs, io, path::Path};

use tempfile::TempDir;

use crate::platform;

pub struct SideFiles(TempDir);

impl SideFiles {
    pub fn new() -> io::Result<Self> {
        platform::private_dir().map(Self)
    }

    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    /// Renamed into place, so that the hooks never read half of it.
    pub fn put(&self, name: &str, text: &str) -> io::Result<()> {
        let partial = self.folder().join("partial");
        fs::write(&partial, text)?;
        fs::rename(partial, self.folder().join(name))
    }

    /// A file that says something by being there.
    pub fn raise(&self, name: &str) {
        if let Err(fault) = self.put(name, "1") {
            tracing::warn!("could not write a side file: {fault}");
        }
    }

    /// Empty if the hooks could not write it.
    pub fn take(&self, name: &str) -> String {
        let bytes = fs::read(self.folder().join(name)).unwrap_or_default();
        self.remove(name);
        encoding_rs::UTF_8.decode(&bytes).0.into_owned()
    }

    /// Some hooks empty a file instead of deleting it, which spares them a process.
    pub fn holds(&self, name: &str) -> bool {
        fs::metadata(self.folder().join(name)).is_ok_and(|file| file.len() > 0)
    }

    pub fn remove(&self, name: &str) {
        // A missing file is the wanted state.
        let _ = fs::remove_file(self.folder().join(name));
    }
}
