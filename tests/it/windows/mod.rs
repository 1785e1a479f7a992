//! The Windows program with Windows shells, on each console that is built in. These pass under Wine too.

mod cmd;
mod powershell;

use crate::harness::Terminal;

fn on_each_console(new: impl Fn() -> Terminal) -> impl Iterator<Item = Terminal> {
    let backends = if cfg!(feature = "winpty") { &["system", "winpty"][..] } else { &["system"] };
    backends.iter().map(move |&backend| {
        println!("on the {backend} console");
        let mut terminal = new();
        terminal.config["shell"]["backend"] = backend.into();
        if is_under_wine() {
            // Wine's console counts escape sequences as text, and would wrap a row of marks in the middle of one.
            terminal.config["shell"]["cols"] = 400.into();
        }
        terminal
    })
}

fn is_under_wine() -> bool {
    std::env::var_os("WINEHOMEDIR").is_some()
}

/// Says what is skipped and why, past the capture of a test's output.
fn left_to_windows(why: &str) -> bool {
    use std::io::Write;
    let under_wine = is_under_wine();
    if under_wine {
        std::io::stderr().write_all(format!("left to real Windows: {why}\n").as_bytes()).unwrap();
    }
    under_wine
}
