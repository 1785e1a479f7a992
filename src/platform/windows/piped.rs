//! A program without a terminal or a window: empty input, and its two outputs apart.

use std::fs::File;
use std::io::{self, PipeReader, Read};
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle, RawHandle};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{ptr, thread};

use bytes::Bytes;
use windows_sys::Win32::Foundation::{ERROR_OPERATION_ABORTED, HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::IO::CancelIoEx;
use windows_sys::Win32::System::Pipes::PeekNamedPipe;
use windows_sys::Win32::System::Threading::{
    CREATE_NO_WINDOW, CREATE_SUSPENDED, CREATE_UNICODE_ENVIRONMENT, CreateProcessW, DeleteProcThreadAttributeList,
    EXTENDED_STARTUPINFO_PRESENT, InitializeProcThreadAttributeList, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
    PROCESS_INFORMATION, ResumeThread, STARTF_USESTDHANDLES, STARTUPINFOEXW, UpdateProcThreadAttribute,
};

use super::command_line::join;
use super::environment::block;
use super::job::{Job, ProcessTree, exit_code};
use super::{check, wide};
use crate::platform::{CHUNK_BYTES, Launch, PipeEvent, PipeSink, spawn_thread};

/// A cancellation misses a read that has not begun, so it is repeated.
const CANCEL_PAUSE: Duration = Duration::from_millis(1);

pub fn run_piped(launch: Launch, sink: PipeSink) -> io::Result<ProcessTree> {
    let program = launch.locate()?;
    let stdin = File::open(r"\\.\NUL")?;
    let ((stdout, stdout_writer), (stderr, stderr_writer)) = (io::pipe()?, io::pipe()?);
    let stdio = [stdin.as_raw_handle(), stdout_writer.as_raw_handle(), stderr_writer.as_raw_handle()];
    let (process, main_thread) = start_process(&program, &launch, stdio, CREATE_SUSPENDED | CREATE_NO_WINDOW)
        .map_err(|error| launch.failed(error))?;
    let job = Job::around(&process, &program).map_err(|error| launch.failed(error))?;
    let tree = ProcessTree { job, scratch: launch.scratch };
    // SAFETY: the handle is open.
    unsafe { ResumeThread(main_thread.as_raw_handle()) };
    spawn_thread("exit", move || sink(PipeEvent::Exited(read_until_exit(&process, [&stdout, &stderr], &sink))))?;
    Ok(tree)
}

fn read_until_exit(process: &OwnedHandle, pipes: [&PipeReader; 2], sink: &PipeSink) -> i32 {
    let exited = &AtomicBool::new(false);
    thread::scope(|scope| {
        let readers = [(pipes[0], PipeEvent::Stdout as fn(_) -> _), (pipes[1], PipeEvent::Stderr)]
            .map(|(pipe, event)| (pipe, scope.spawn(move || read(pipe, exited, |bytes| sink(event(bytes))))));
        let code = exit_code(process);
        exited.store(true, Ordering::SeqCst);
        for (pipe, reader) in readers {
            while !reader.is_finished() {
                // SAFETY: the handle is open. A background child may hold the other end, so no end-of-file need come.
                unsafe { CancelIoEx(pipe.as_raw_handle(), ptr::null()) };
                thread::sleep(CANCEL_PAUSE);
            }
        }
        code
    })
}

/// Reads to the end of the pipe, or of what it holds once the program has `exited`.
fn read(mut pipe: &PipeReader, exited: &AtomicBool, deliver: impl Fn(Bytes)) {
    let mut buffer = vec![0; CHUNK_BYTES];
    let mut left = None;
    loop {
        if left.is_none() && exited.load(Ordering::SeqCst) {
            left = Some(bytes_waiting(pipe));
        }
        if left == Some(0) {
            return;
        }
        match pipe.read(&mut buffer) {
            Ok(count @ 1..) => {
                left = left.map(|left| left.saturating_sub(count));
                deliver(Bytes::copy_from_slice(&buffer[..count]));
            }
            Err(error) if error.raw_os_error() == Some(ERROR_OPERATION_ABORTED as i32) => {}
            // A program's empty write also reads as nothing, and leaves the pipe open.
            Ok(0) if peek(pipe).is_ok() => left = left.map(|left| left.min(bytes_waiting(pipe))),
            Ok(0) | Err(_) => return,
        }
    }
}

fn bytes_waiting(pipe: &PipeReader) -> usize {
    peek(pipe).unwrap_or(0)
}

fn peek(pipe: &PipeReader) -> io::Result<usize> {
    let mut waiting = 0;
    // SAFETY: the handle is open, and the other pointers are optional.
    check(unsafe {
        PeekNamedPipe(pipe.as_raw_handle(), ptr::null_mut(), 0, ptr::null_mut(), &mut waiting, ptr::null_mut())
    })?;
    Ok(waiting as usize)
}

/// Returns the process and its thread. `std::process` would pass on every inheritable handle, our own standard
/// output among them, and would let the program run before it is in a job.
pub(super) fn start_process(
    program: &Path,
    launch: &Launch,
    stdio: [RawHandle; 3],
    flags: u32,
) -> io::Result<(OwnedHandle, OwnedHandle)> {
    let flags = flags | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT;
    let mut line = wide(format!("\"{}\" {}", program.display(), join(&launch.args)));
    let (program, cwd, env) = (wide(program), wide(dunce::simplified(&launch.cwd)), block(&launch.env));
    let mut startup = STARTUPINFOEXW::default();
    let basics = &mut startup.StartupInfo;
    (basics.cb, basics.dwFlags) = (size_of::<STARTUPINFOEXW>() as u32, STARTF_USESTDHANDLES);
    [basics.hStdInput, basics.hStdOutput, basics.hStdError] = stdio;
    let mut started = PROCESS_INFORMATION::default();
    // SAFETY: the strings are terminated; the attribute list has the size that it asks for, and it and `stdio`
    // outlive the start; the two new handles are ours.
    unsafe {
        for handle in stdio {
            check(SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT))?;
        }
        let mut size = 0;
        InitializeProcThreadAttributeList(ptr::null_mut(), 1, 0, &mut size);
        let mut attributes = vec![0usize; size.div_ceil(size_of::<usize>())];
        startup.lpAttributeList = attributes.as_mut_ptr().cast();
        check(InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &mut size))?;
        let outcome = check(UpdateProcThreadAttribute(
            startup.lpAttributeList,
            0,
            PROC_THREAD_ATTRIBUTE_HANDLE_LIST as usize,
            stdio.as_ptr().cast(),
            size_of_val(&stdio),
            ptr::null_mut(),
            ptr::null(),
        ))
        .and_then(|()| {
            check(CreateProcessW(
                program.as_ptr(),
                line.as_mut_ptr(),
                ptr::null(),
                ptr::null(),
                1,
                flags,
                env.as_ptr().cast(),
                cwd.as_ptr(),
                (&raw const startup).cast(),
                &mut started,
            ))
        });
        DeleteProcThreadAttributeList(startup.lpAttributeList);
        outcome
            .map(|()| (OwnedHandle::from_raw_handle(started.hProcess), OwnedHandle::from_raw_handle(started.hThread)))
    }
}
