use crate::terminal::Key;

#[test]
fn keys_send_what_xterm_sends() {
    for (name, sent) in [
        ("ctrl+d", "\x04"),
        ("Ctrl-C", "\x03"),
        ("Up", "\x1b[A"),
        ("shift+tab", "\x1b[Z"),
        ("alt+x", "\x1bx"),
        ("ctrl+shift+left", "\x1b[1;6D"),
        ("f1", "\x1bOP"),
        ("F5", "\x1b[15~"),
        ("page_down", "\x1b[6~"),
        ("enter", "\r"),
        ("+", "+"),
        ("alt+-", "\x1b-"),
        ("Q", "Q"),
        ("é", "é"),
        ("text:enter", "enter"),
        ("text: ctrl+c: é\r\nb\n", " ctrl+c: é\rb\r"),
    ] {
        assert_eq!(Key::parse(name).unwrap().bytes(false), sent.as_bytes(), "{name}");
    }
}

#[test]
fn only_bare_cursor_keys_change_in_application_mode() {
    assert_eq!(Key::parse("down").unwrap().bytes(true), b"\x1bOB");
    assert_eq!(Key::parse("ctrl+down").unwrap().bytes(true), b"\x1b[1;5B");
}

#[test]
fn an_unknown_key_is_quoted_beside_the_known_ones() {
    for name in ["", "f13", "hyper+x", "ctrl+", "ctrl+é"] {
        let error = Key::parse(name).err().unwrap().to_string();
        assert!(error.contains(&format!("\"{name}\"")) && error.contains("pagedown"), "{error}");
    }
}
