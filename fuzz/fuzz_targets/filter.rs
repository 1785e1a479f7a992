//! The answer is within its budget and true to the output, however that was batched.
#![no_main]

use pwsh_terminal_fuzz::answers::{Call, output, the_answer_is_bounded_and_true};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [budget, step, kind, bytes @ ..] = data else { return };
    // Floods are slow, so they are few and made of few pieces.
    let (text, step) = match kind >> 2 {
        0 => (output(&bytes[..bytes.len().min(8)], 300_000), usize::from(*step) * 400 + 100),
        1..32 => (output(&bytes[..bytes.len().min(300)], 2000), usize::from(*step) + 1),
        _ => (String::from_utf8_lossy(bytes).into_owned(), usize::from(*step) + 1),
    };
    let call = Call { budget: usize::from(*budget).pow(2) / 8, explicit: kind & 1 == 0, failed: kind & 2 == 0 };
    the_answer_is_bounded_and_true(&text, call, step);
});
