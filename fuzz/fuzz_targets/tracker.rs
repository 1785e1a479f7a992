#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| pwsh_terminal::fuzzing::tracker::check(data));
