//! The parts of the server that are fuzzed, and their properties, included by path so that the rest is not built.

#[path = "../../src/actors/replay_buffer/from_tab.rs"]
pub mod actors;
#[path = "../../src/filter/tests/properties.rs"]
pub mod answers;
#[path = "../../src/web/assembler.rs"]
pub mod assembler;
#[path = "../../src/command/holder.rs"]
pub mod command;
#[path = "../../src/filter/mod.rs"]
pub mod filter;
#[path = "../../src/terminal/tests/properties.rs"]
pub mod streams;
#[path = "../../src/terminal/mod.rs"]
pub mod terminal;
#[path = "../../src/transcript/mod.rs"]
pub mod transcript;
#[path = "../../src/transcript/tests/properties.rs"]
pub mod transcripts;
#[path = "../../src/shell/typed_line.rs"]
pub mod typed_line;
