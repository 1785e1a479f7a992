//! The limits on open files and processes. They are never raised, so shells have the user's own.

use std::io;

/// A start takes about ten files for a moment. The rest keep the database, output files and tabs working.
const RESERVED_FILES: u64 = 32;

/// Refuses to start a program when that would leave too few files for the sessions that exist.
pub fn ensure_free_descriptors() -> io::Result<()> {
    let open = super::open_descriptors()?.len() as u64;
    match open_file_limit() {
        Some(limit) if open + RESERVED_FILES > limit => Err(io::Error::from_raw_os_error(libc::EMFILE)),
        _ => Ok(()),
    }
}

/// Describes the limit that `error` ran into.
pub fn reached_limit(error: &io::Error) -> Option<String> {
    Some(match error.raw_os_error()? {
        libc::EMFILE => format!("the limit of {} open files (`ulimit -n`) is reached", open_file_limit()?),
        libc::ENFILE => "the system's limit on open files is reached".to_owned(),
        libc::EAGAIN => "the limit on processes and threads (`ulimit -u`, or a container's) is reached".to_owned(),
        _ => return None,
    })
}

fn open_file_limit() -> Option<u64> {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: `limit` is a valid place to write to.
    super::check(unsafe { libc::getrlimit(libc::RLIMIT_NOFILE, &mut limit) }).ok()?;
    Some(limit.rlim_cur)
}
