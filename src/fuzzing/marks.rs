//! Any split gives the same frames, and nothing that is printed can hide the mark after it.

use crate::terminal::Framer;
use crate::terminal::properties::{NONCE, any_split_gives_the_same_frames, describe, output};

pub fn check(data: &[u8]) {
    let [step, bytes @ ..] = data else { return };
    let step = usize::from(*step) + 1;
    for printed in [bytes.to_vec(), output(bytes)] {
        any_split_gives_the_same_frames(&printed, step);
        let mut framer = Framer::new(NONCE);
        framer.watch_fences();
        printed.chunks(step).for_each(|read| _ = describe(&framer.feed(read.to_vec().into())));
        let seen = describe(&framer.feed(format!("\x1b]133;I;{NONCE};x\x1b\\\r~{NONCE}~").into()));
        assert!(seen.contains("<I;x>") && seen.ends_with("\r<Fence>"), "{seen:?}");
    }
}
