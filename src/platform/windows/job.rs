//! A Job Object: holds a process tree, and ends it when its last handle closes, however the server goes.

use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io, ptr, thread};

use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_BREAKAWAY_OK, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION, JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JOBOBJECTINFOCLASS,
    JobObjectBasicAccountingInformation, JobObjectBasicProcessIdList, JobObjectExtendedLimitInformation,
    QueryInformationJobObject, SetInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::Threading::{
    GetExitCodeProcess, GetProcessId, INFINITE, TerminateProcess, WaitForSingleObject,
};

use super::check;
use crate::platform::spawn_thread;

/// Keeps the listing of a runaway tree short.
const MAX_PROCESSES: usize = 1024;
/// A killed process holds its files for a moment longer, so their removal is tried for five seconds.
const REMOVAL_TRIES: usize = 100;
const REMOVAL_PAUSE: Duration = Duration::from_millis(50);
const KILLED: u32 = 1;

/// Git Bash's runtime takes every program that it starts out of a job that allows it.
const ALWAYS_BREAKING_AWAY: [&str; 3] = ["bash", "sh", "zsh"];

pub struct Job {
    handle: OwnedHandle,
    root: OwnedHandle,
    /// Why the job does not hold `root`. Windows may refuse for a Store app, which has a job of its own.
    refusal: Option<io::Error>,
}

impl Job {
    /// A new job around `process`, which runs `program`. The process is killed if no job can be made.
    pub fn around(process: &OwnedHandle, program: &Path) -> io::Result<Arc<Self>> {
        // SAFETY: the handle is open.
        Self::try_around(process, program).map(Arc::new).inspect_err(|_| unsafe {
            TerminateProcess(process.as_raw_handle(), KILLED);
        })
    }

    fn try_around(process: &OwnedHandle, program: &Path) -> io::Result<Self> {
        let name = program.file_stem().unwrap_or_default();
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        // Without this, a program that asks to leave the job cannot start at all.
        if !ALWAYS_BREAKING_AWAY.iter().any(|shell| name.eq_ignore_ascii_case(shell)) {
            limits.BasicLimitInformation.LimitFlags |= JOB_OBJECT_LIMIT_BREAKAWAY_OK;
        }
        // SAFETY: a new handle is ours, and the pointer and the size are those of `limits`.
        unsafe {
            let job = CreateJobObjectW(ptr::null(), ptr::null());
            check((!job.is_null()).into())?;
            let (handle, size) = (OwnedHandle::from_raw_handle(job), size_of_val(&limits) as u32);
            check(SetInformationJobObject(job, JobObjectExtendedLimitInformation, (&raw const limits).cast(), size))?;
            let refusal = check(AssignProcessToJobObject(job, process.as_raw_handle())).err();
            Ok(Self { handle, root: process.try_clone()?, refusal })
        }
    }

    pub fn notice(&self) -> Option<String> {
        let refusal = self.refusal.as_ref()?;
        Some(format!(
            "Windows would not put this shell in a Job Object ({refusal}), as happens with the Store's PowerShell. \
             Programs that it starts outside its console may outlive it."
        ))
    }

    pub fn terminate(&self) {
        // SAFETY: the handles are open.
        unsafe {
            TerminateJobObject(self.handle.as_raw_handle(), KILLED);
            TerminateProcess(self.root.as_raw_handle(), KILLED);
        }
    }

    pub fn processes(&self) -> Vec<u32> {
        #[repr(C)]
        struct List {
            assigned: u32,
            listed: u32,
            pids: [usize; MAX_PROCESSES],
        }
        if self.refusal.is_some() {
            // SAFETY: the handle is open.
            return vec![unsafe { GetProcessId(self.root.as_raw_handle()) }];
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
        let (job, size) = (self.handle.as_raw_handle(), size_of::<T>() as u32);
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
