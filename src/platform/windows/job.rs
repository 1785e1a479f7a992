//! A Job Object: holds a process tree, and ends it when its last handle closes, however the server goes.

use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io, ptr, thread};

use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION, JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JOBOBJECTINFOCLASS,
    JobObjectBasicAccountingInformation, JobObjectBasicProcessIdList, JobObjectExtendedLimitInformation,
    QueryInformationJobObject, SetInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::Threading::{GetExitCodeProcess, INFINITE, TerminateProcess, WaitForSingleObject};

use super::check;
use crate::platform::spawn_thread;

/// Keeps a look at a runaway tree short.
const MAX_PROCESSES: usize = 1024;
/// A killed process holds its files for a moment longer, so their removal is tried for five seconds.
const REMOVAL_TRIES: usize = 100;
const REMOVAL_PAUSE: Duration = Duration::from_millis(50);
const KILLED: u32 = 1;

pub struct Job(OwnedHandle);

impl Job {
    /// A new job around `process`, which is killed if it cannot be held.
    pub fn around(process: &OwnedHandle) -> io::Result<Arc<Self>> {
        // SAFETY: the handle is open.
        Self::try_around(process).map(Arc::new).inspect_err(|_| unsafe {
            TerminateProcess(process.as_raw_handle(), KILLED);
        })
    }

    fn try_around(process: &OwnedHandle) -> io::Result<Self> {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        // SAFETY: a new handle is ours, and the pointer and the size are those of `limits`.
        unsafe {
            let handle = CreateJobObjectW(ptr::null(), ptr::null());
            check((!handle.is_null()).into())?;
            let job = Self(OwnedHandle::from_raw_handle(handle));
            let size = size_of_val(&limits) as u32;
            check(SetInformationJobObject(
                handle,
                JobObjectExtendedLimitInformation,
                (&raw const limits).cast(),
                size,
            ))?;
            check(AssignProcessToJobObject(handle, process.as_raw_handle()))?;
            Ok(job)
        }
    }

    pub fn terminate(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), KILLED) };
    }

    pub fn processes(&self) -> Vec<u32> {
        #[repr(C)]
        struct List {
            assigned: u32,
            listed: u32,
            pids: [usize; MAX_PROCESSES],
        }
        let mut list = List { assigned: 0, listed: 0, pids: [0; _] };
        // A list that is cut short counts as an error, but is filled all the same.
        let _ = self.query(JobObjectBasicProcessIdList, &mut list);
        list.pids.iter().take(list.listed as usize).map(|&pid| pid as u32).collect()
    }

    /// The processor time of every process that has been in the job.
    pub fn cpu(&self) -> Option<Duration> {
        let mut account = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        self.query(JobObjectBasicAccountingInformation, &mut account).ok()?;
        Some(Duration::from_nanos((account.TotalUserTime + account.TotalKernelTime) as u64 * 100))
    }

    fn query<T>(&self, class: JOBOBJECTINFOCLASS, answer: &mut T) -> io::Result<()> {
        let (job, size) = (self.0.as_raw_handle(), size_of::<T>() as u32);
        // SAFETY: the pointer and the size are those of `answer`, which is plain data.
        check(unsafe { QueryInformationJobObject(job, class, ptr::from_mut(answer).cast(), size, ptr::null_mut()) })
    }
}

/// A program and all its descendants. Dropping it ends them.
pub struct ProcessTree {
    pub(super) job: Arc<Job>,
    pub(super) scratch: Option<PathBuf>,
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        self.job.terminate();
        let Some(scratch) = self.scratch.take() else { return };
        let remove = move || fs::remove_dir_all(&scratch).is_ok() || !scratch.exists();
        if !remove() {
            // What is left after that is swept by a later server.
            let _ = spawn_thread("scratch", move || {
                (0..REMOVAL_TRIES).take_while(|_| !remove()).for_each(|_| thread::sleep(REMOVAL_PAUSE));
            });
        }
    }
}

/// Blocks until `process` has ended.
pub fn exit_code(process: &OwnedHandle) -> i32 {
    let mut code = KILLED;
    // SAFETY: the handle is open.
    unsafe {
        WaitForSingleObject(process.as_raw_handle(), INFINITE);
        GetExitCodeProcess(process.as_raw_handle(), &mut code);
    }
    code.cast_signed()
}
