//! A program without a terminal: empty input, and its two outputs apart.

use std::fs::File;
use std::io::{self, PipeWriter};
use std::os::fd::OwnedFd;

use super::limits::ensure_free_descriptors;
use super::reader::read_until_exit;
use super::set_nonblocking;
use super::spawn::{Output, ProcessTree, spawn};
use crate::platform::{Launch, PipeEvent, PipeSink};

pub fn run_piped(launch: Launch, sink: PipeSink) -> io::Result<ProcessTree> {
    ensure_free_descriptors().map_err(|error| launch.failed(error))?;
    let (stdout, stdout_writer) = output_pipe()?;
    let (stderr, stderr_writer) = output_pipe()?;
    let output = Output::Pipes { stdout: stdout_writer.into(), stderr: stderr_writer.into() };
    spawn(&launch, output, move |reaper| {
        let events = [PipeEvent::Stdout, PipeEvent::Stderr];
        if let Some(code) = read_until_exit(&[&stdout, &stderr], reaper, |index, bytes| sink(events[index](bytes))) {
            sink(PipeEvent::Exited(code));
        }
    })
}

fn output_pipe() -> io::Result<(File, PipeWriter)> {
    let (reader, writer) = io::pipe()?;
    set_nonblocking(&reader)?;
    Ok((OwnedFd::from(reader).into(), writer))
}
