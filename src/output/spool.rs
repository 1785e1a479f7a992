//! Holds a short output back from the disk, so that making its file does not delay the answer.

use super::output_store::OutputStore;
use super::writer::{Writer, Written};

/// A command that prints more takes long enough for the file not to matter.
const MAX_HELD_BYTES: usize = 4096;

/// What it holds is written at the latest when it is dropped.
pub struct Spool {
    outputs: OutputStore,
    id: String,
    held: String,
    writer: Option<Writer>,
    finished: bool,
}

impl Spool {
    pub fn new(outputs: OutputStore, id: &str) -> Self {
        Self { outputs, id: id.to_owned(), held: String::new(), writer: None, finished: false }
    }

    pub fn push(&mut self, text: &str) {
        if self.writer.is_none() && self.held.len() + text.len() <= MAX_HELD_BYTES {
            self.held += text;
        } else {
            self.release().push(text);
        }
    }

    /// Lets [`OutputStore::open`] see all that was pushed.
    pub fn flush(&mut self) {
        if !self.held.is_empty() {
            self.release();
        }
        self.writer.iter_mut().for_each(Writer::flush);
        if let Some(writer) = self.writer.take_if(|_| self.finished) {
            writer.finish(false);
        }
    }

    /// Output that is `lasting` outlives the server, so it is on disk when this returns.
    pub fn finish(&mut self, lasting: bool) -> Written {
        self.finished = true;
        if lasting && !self.held.is_empty() {
            self.release();
        }
        match self.writer.take() {
            Some(writer) => writer.finish(lasting),
            None => Written { lines: self.held.lines().count() as u64, bytes: self.held.len() as u64, fault: None },
        }
    }

    fn release(&mut self) -> &mut Writer {
        let writer = self.writer.get_or_insert_with(|| self.outputs.writer(&self.id));
        writer.push(&std::mem::take(&mut self.held));
        writer
    }
}

impl Drop for Spool {
    fn drop(&mut self) {
        self.flush();
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*};

    use super::*;
    use crate::terminal::tests::seeded;

    proptest! {
        #![proptest_config(seeded(100))]

        #[test]
        fn all_that_is_pushed_reaches_the_shelf(steps in vec((0..700_usize, any::<bool>()), 0..5), lasting: bool) {
            let folder = tempfile::tempdir().unwrap();
            let outputs = OutputStore::new(folder.path().join("passing"), folder.path().join("lasting"));
            let on_shelf = || {
                let mut text = String::new();
                outputs.open("id").iter().for_each(|kept| kept.each_batch(|batch| text += batch).unwrap());
                text
            };
            let (mut spool, mut whole) = (Spool::new(outputs.clone(), "id"), String::new());
            for (lines, flush) in steps {
                let text = "line\n".repeat(lines);
                spool.push(&text);
                whole += &text;
                if flush {
                    spool.flush();
                    prop_assert_eq!(&on_shelf(), &whole);
                }
            }
            let counted = Written { lines: whole.len() as u64 / 5, bytes: whole.len() as u64, fault: None };
            prop_assert_eq!(spool.finish(lasting), counted);
            if !lasting {
                drop(spool);
            }
            prop_assert_eq!(on_shelf(), whole);
        }
    }
}
