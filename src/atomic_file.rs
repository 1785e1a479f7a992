//! Writes a file so that a failure leaves it as it was.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::platform::create_private_file;

/// Linux's own limit; more than this is a loop.
const MAX_LINKS: usize = 40;

/// Makes missing folders, writes through symbolic links, and keeps an existing file's permissions.
pub fn write(path: &Path, bytes: &[u8], append: bool) -> io::Result<()> {
    // `Path` ignores a separator at the end, which would turn a folder's name into a file's.
    if path.file_name().is_none() || path.to_string_lossy().ends_with(std::path::is_separator) {
        return Err(io::Error::new(ErrorKind::InvalidInput, "the path names a folder, not a file"));
    }
    let path = follow_links(std::path::absolute(path)?)?;
    let existing = match fs::metadata(&path) {
        Ok(metadata) if metadata.is_file() => Some(metadata),
        Ok(_) => return Err(io::Error::new(ErrorKind::InvalidInput, "it is a folder or a device, not a file")),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    if existing.is_some() {
        // Opened even to be replaced, since a rename would get round a file's being read-only.
        let file = File::options().append(true).open(&path)?;
        if append {
            return append_or_undo(file, &path, bytes);
        }
    }
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::Builder::new().make_in(folder, |draft| match existing {
        Some(_) => create_private_file(draft),
        None => File::create_new(draft),
    })?;
    draft.as_file_mut().write_all(bytes)?;
    if let Some(metadata) = existing {
        draft.as_file().set_permissions(metadata.permissions())?;
    }
    draft.as_file().sync_all()?;
    fs::rename(draft.path(), &path)?;
    draft.disable_cleanup(true);
    Ok(())
}

/// In place: a copy would cost the whole file, and lose what another program appends meanwhile.
fn append_or_undo(mut file: File, path: &Path, bytes: &[u8]) -> io::Result<()> {
    let length = file.metadata()?.len();
    file.write_all(bytes).inspect_err(|_| {
        // On Windows, a handle that appends cannot shorten.
        let _ = File::options().write(true).open(path).and_then(|file| file.set_len(length));
    })
}

/// Unlike `canonicalize`, this also finds a target that does not exist yet.
fn follow_links(mut path: PathBuf) -> io::Result<PathBuf> {
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("its symbolic links go round in a loop"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_made_with_its_folders_then_replaced_and_appended_to_exactly() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a/b/file");
        write(&path, b"a long first text", true).unwrap();
        write(&path, b"one\r\n", false).unwrap();
        write(&path, b"\xff\0two", true).unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"one\r\n\xff\0two");
        assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
    }

    #[test]
    fn a_folder_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        for path in [folder.path().to_owned(), folder.path().join("new/")] {
            assert!(write(&path, b"x", false).unwrap_err().to_string().contains("folder"));
        }
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }

    #[cfg(unix)]
    #[test]
    fn links_and_permissions_are_kept() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let [link, target, usual, circle] = ["link", "target", "usual", "circle"].map(|name| folder.path().join(name));
        let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
        symlink("target", &link).unwrap();
        write(&link, b"new", false).unwrap();
        fs::write(&usual, "").unwrap();
        assert_eq!(mode(&target), mode(&usual));

        fs::set_permissions(&target, fs::Permissions::from_mode(0o750)).unwrap();
        write(&link, b"again", false).unwrap();
        assert!(link.is_symlink());
        assert_eq!((fs::read(&target).unwrap(), mode(&target)), (b"again".to_vec(), 0o750));

        symlink("circle", &circle).unwrap();
        assert!(write(&circle, b"", false).unwrap_err().to_string().contains("loop"));
    }
}
