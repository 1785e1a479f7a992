//! Ends this program's children before it exits, so that none still writes or listens afterwards.

use std::io;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::Mutex;

use super::lock;

/// The process of each [`Coprocess`].
static CHILDREN: Mutex<Vec<Child>> = Mutex::new(Vec::new());

/// A program that answers on its output what it reads on its input, and starts no other. Dropping it kills it.
pub struct Coprocess {
    pid: u32,
}

impl Coprocess {
    pub fn spawn(command: &mut Command) -> io::Result<(Self, ChildStdin, ChildStdout)> {
        let mut children = lock(&CHILDREN);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (pid, pipes) = (child.id(), child.stdin.take().zip(child.stdout.take()));
        let (input, output) = pipes.expect("both were piped");
        children.push(child);
        Ok((Self { pid }, input, output))
    }
}

impl Drop for Coprocess {
    fn drop(&mut self) {
        lock(&CHILDREN).extract_if(.., |child| child.id() == self.pid).for_each(kill);
    }
}

/// Call it last: a thread that then starts or drops a [`Coprocess`] waits for ever.
pub fn end_children() {
    // On Windows the exit itself kills each tree, with no time of grace.
    #[cfg(unix)]
    super::unix::end_all_trees();
    let mut children = lock(&CHILDREN);
    children.drain(..).for_each(kill);
    std::mem::forget(children);
}

fn kill(mut child: Child) {
    // It may have ended already.
    let _ = child.kill();
    let _ = child.wait();
}
