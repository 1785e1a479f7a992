//! One command in PowerShell: exact text in, exact output and exit code out.

use serde_json::json;

use crate::harness::*;

#[test]
fn directory_variables_and_functions_persist() {
    let mut t = Terminal::new();
    t.file("sub dir/keep", "");
    expect!(t.run("$x = 41; $env:GREETING = 'hi'; function twice($n) { 2 * $n }; cd 'sub dir'"), "output": "", "exit_code": 0);
    expect!(t.run("$x + 1; twice 4; $env:GREETING"), "output": "42\n8\nhi", "state": "EXITED", "cwd": t.dir.join("sub dir"));
    expect!(t.call("poll", json!({})), "output": "", "exit_code": 0);
}
