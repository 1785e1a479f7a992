//! `read_file` and `edit_file`.

use std::fs;

use serde_json::json;

use crate::harness::*;

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn a_file_as_windows_saves_it_is_read_and_written_back_the_same_way() {
    let mut t = Terminal::new();
    let path = t.file("app/a.ini", utf16("[main]\r\nname = é\r\nport = 80\r\nalt = 80\r\n"));
    t.run("cd app");
    let page = t.call("read_file", json!({ "path": "a.ini", "offset": 1, "limit": 2 }));
    expect!(page, "content": "name = é\nport = 80\n", "total_lines": 4, "next_offset": 3);

    assert_has(&t.refused("edit_file", json!({ "path": "a.ini", "old": "80", "new": "81" }))["error"], "2 times");
    let edit = json!({ "path": "a.ini", "old": "é\nport", "new": "ü\nlisten" });
    expect!(t.call("edit_file", edit), "path": path, "replaced": 1);
    expect!(t.call("edit_file", json!({ "path": path, "old": "80", "new": "81", "all": true })), "replaced": 2);
    assert_eq!(fs::read(path).unwrap(), utf16("[main]\r\nname = ü\r\nlisten = 81\r\nalt = 81\r\n"));
}

#[test]
fn a_binary_or_missing_file_is_refused_by_name() {
    let mut t = Terminal::new();
    t.file("logo.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR");
    assert_has(&t.refused("read_file", json!({ "path": "logo.png" }))["error"], "logo.png: it is a binary file");
    assert_has(&t.refused("edit_file", json!({ "path": "absent", "old": "a", "new": "b" }))["error"], "absent");
    assert!(!t.dir.join("absent").exists());
}

#[test]
fn edits_and_reads_sent_together_take_effect_in_order() {
    let mut t = Terminal::new();
    t.begin("write_file", json!({ "path": "n", "content": "0" }));
    for step in 0..9 {
        t.begin("edit_file", json!({ "path": "n", "old": step.to_string(), "new": (step + 1).to_string() }));
    }
    expect!(t.call("read_file", json!({ "path": "n" })), "content": "9");
}
