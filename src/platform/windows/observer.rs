//! Sees a console's input mode, and whether a program reads from it.
//!
//! Only a process that is attached to a console can ask, and a process has one console. So each shell gets a helper
//! process, which attaches for the length of each question: one that stayed would keep the console from closing.

use std::fs::File;
use std::io::{self, PipeWriter, Read, Write};
use std::os::windows::io::{AsHandle, AsRawHandle};
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::{Duration, Instant};
use std::{env, thread};

use windows_sys::Win32::System::Console::{
    AttachConsole, ENABLE_ECHO_INPUT, ENABLE_LINE_INPUT, ENABLE_VIRTUAL_TERMINAL_INPUT, ENABLE_WINDOW_INPUT,
    FreeConsole, GetConsoleMode, GetNumberOfConsoleInputEvents, INPUT_RECORD, MENU_EVENT, SetConsoleCtrlHandler,
    WriteConsoleInputW,
};
use windows_sys::Win32::System::Threading::DETACHED_PROCESS;

use super::check;
use super::piped::start_process;
use crate::platform::{Echo, Launch, Reading, helper, spawn_thread};

pub const SUBCOMMAND: &str = "__console-observer";

/// A console that waits for its output to be read answers nobody, so the session's thread waits only this long.
const ANSWER_TIMEOUT: Duration = Duration::from_millis(100);
/// A blocked read takes an event at once. A program that waits on the handle, as Node does, must wake up first.
const TAKE_TIMEOUT: Duration = Duration::from_millis(20);
const TAKE_INTERVAL: Duration = Duration::from_millis(1);

const UNKNOWN: (Reading, Echo) = (Reading::Unknown, Echo::Unknown);
/// While the helper starts or is slow, a guess from the screen alone can wait for it.
const NOT_YET: (Reading, Echo) = (Reading::Unlikely, Echo::Unknown);

/// The server's side. The helper ends when this is dropped, or the server dies.
pub struct Observer {
    questions: PipeWriter,
    answers: Receiver<(Reading, Echo)>,
    /// The last question timed out, and its answer is still to come.
    overdue: bool,
}

impl Observer {
    pub fn start() -> io::Result<Self> {
        let ((stdin, questions), (mut replies, stdout)) = (io::pipe()?, io::pipe()?);
        let stderr = File::options().write(true).open(r"\\.\NUL")?;
        let (program, args) = (helper::executable()?, vec![SUBCOMMAND.into()]);
        let launch = Launch { program, args, cwd: env::temp_dir(), env: env::vars_os().collect(), scratch: None };
        let stdio = [stdin.as_raw_handle(), stdout.as_raw_handle(), stderr.as_raw_handle()];
        start_process(&launch.program, &launch, stdio, DETACHED_PROCESS)?;
        let (sender, answers) = mpsc::sync_channel(1);
        spawn_thread("observer", move || {
            let replies = serde_json::Deserializer::from_reader(io::BufReader::new(&mut replies)).into_iter();
            let _ = replies.map_while(Result::ok).try_for_each(|answer| sender.send(answer));
        })?;
        Ok(Self { questions, answers, overdue: false })
    }

    /// Looks at the console of the process `pid`.
    pub fn observe(&mut self, pid: u32) -> (Reading, Echo) {
        if self.overdue {
            // A late answer describes an earlier moment, and is dropped.
            match self.answers.try_recv() {
                Ok(_) => self.overdue = false,
                Err(TryRecvError::Empty) => return NOT_YET,
                Err(TryRecvError::Disconnected) => return UNKNOWN,
            }
        }
        if self.questions.write_all(&pid.to_le_bytes()).is_err() {
            return UNKNOWN;
        }
        let answer = self.answers.recv_timeout(ANSWER_TIMEOUT);
        self.overdue = answer.is_err();
        answer.unwrap_or(NOT_YET)
    }
}

/// The helper's whole life: it answers each process id on its input with a look at that process's console.
pub fn run() -> io::Result<()> {
    // Copies, because attaching to a console may replace the standard handles.
    let mut questions = File::from(io::stdin().as_handle().try_clone_to_owned()?);
    let mut answers = File::from(io::stdout().as_handle().try_clone_to_owned()?);
    // SAFETY: a plain call. A Ctrl+C that comes while we are attached is meant for the shell.
    unsafe { SetConsoleCtrlHandler(None, 1) };
    loop {
        let mut pid = [0; size_of::<u32>()];
        questions.read_exact(&mut pid)?;
        // SAFETY: a plain call.
        let answer = check(unsafe { AttachConsole(u32::from_le_bytes(pid)) }).and_then(|()| inspect_console());
        // SAFETY: a plain call.
        unsafe { FreeConsole() };
        answers.write_all(&serde_json::to_vec(&answer.unwrap_or(UNKNOWN))?)?;
    }
}

fn inspect_console() -> io::Result<(Reading, Echo)> {
    let input = File::options().read(true).write(true).open("CONIN$")?;
    let mut mode = 0;
    // SAFETY: the handle is open.
    check(unsafe { GetConsoleMode(input.as_raw_handle(), &mut mode) })?;
    let reading = if mode & ENABLE_VIRTUAL_TERMINAL_INPUT != 0 {
        // ssh, wsl and Git Bash ask for this mode, and read all the time on behalf of their far side.
        Reading::Unknown
    } else if takes_input(&input)? {
        Reading::Yes
    } else {
        // Not `No`: a program that polls with `_kbhit` takes nothing until a key comes.
        Reading::Unlikely
    };
    Ok((reading, echo(mode)))
}

fn echo(mode: u32) -> Echo {
    if mode & ENABLE_ECHO_INPUT != 0 {
        // `ReadConsoleInput`, which .NET's `ReadKey` uses, never echoes, whatever the mode says.
        Echo::Unknown
    } else if mode & ENABLE_LINE_INPUT != 0 {
        Echo::Hidden
    } else if mode & (ENABLE_WINDOW_INPUT | ENABLE_VIRTUAL_TERMINAL_INPUT) != 0 {
        Echo::Raw
    } else {
        Echo::Keys
    }
}

/// Queues a menu event, which Windows tells programs to ignore, and sees whether a read takes it.
///
/// One that is not taken stays, since removing it could remove a key instead. The next read discards it.
fn takes_input(input: &File) -> io::Result<bool> {
    if queued_events(input)? > 0 {
        return Ok(false);
    }
    let (event, mut written) = (INPUT_RECORD { EventType: MENU_EVENT as u16, ..Default::default() }, 0);
    // SAFETY: the handle is open, and the count is that of the events.
    check(unsafe { WriteConsoleInputW(input.as_raw_handle(), &event, 1, &mut written) })?;
    let began = Instant::now();
    while queued_events(input)? > 0 {
        if began.elapsed() > TAKE_TIMEOUT {
            return Ok(false);
        }
        thread::sleep(TAKE_INTERVAL);
    }
    Ok(true)
}

fn queued_events(input: &File) -> io::Result<u32> {
    let mut count = 0;
    // SAFETY: the handle is open.
    check(unsafe { GetNumberOfConsoleInputEvents(input.as_raw_handle(), &mut count) }).map(|()| count)
}
