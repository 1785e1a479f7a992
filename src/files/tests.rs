use std::{fs, io::Read};

use proptest::{collection::vec, prelude::*};

use super::*;
use crate::{secrets::Secrets, terminal::tests::seeded};

/// `text` as UTF-8 without and with a byte order mark, and as UTF-16 of either byte order.
fn saved(text: &str) -> [Vec<u8>; 4] {
    let marked = format!("\u{feff}{text}");
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(to_bytes).collect();
    [text.into(), marked.clone().into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]
}

fn page(file: impl Read, offset: u64, limit: Option<u64>, max_bytes: usize) -> Result<FilePage> {
    PageRequest { offset, limit, max_bytes, secrets: Secrets::default() }.read(file)
}

fn edited(file: impl AsRef<[u8]>, old: &str, new: &str, all: bool) -> Result<Vec<u8>> {
    Ok(Edit::new(old, new, all)?.apply(file.as_ref())?.bytes)
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, reason: &str) {
    let error = format!("{:#}", result.err().expect("it is refused"));
    assert!(error.contains(reason), "{error}");
}

#[test]
fn appended_text_takes_the_files_encoding() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("notes.txt");
    for (before, after) in saved("one\r\n").into_iter().zip(saved("one\r\ntwo é😀")) {
        fs::write(&path, before).unwrap();
        local::write(&path, "two é😀", true).unwrap();
        assert_eq!(fs::read(&path).unwrap(), after);
    }
    fs::write(&path, b"\xff\xfe\0\0").unwrap();
    assert_refused(local::write(&path, "two", true), "UTF-32");
    assert_eq!(local::write(&path, "new", false).unwrap(), 3);
    assert_eq!(fs::read(&path).unwrap(), b"new");
}

#[test]
fn a_page_far_into_a_large_file_has_its_lines() {
    let text: String = (0..100_000).map(|number| format!("línea {number}\r\n")).collect();
    for file in saved(&text) {
        let page = page(&file[..], 77_777, Some(2), 1000).unwrap();
        assert_eq!(page.content, "línea 77777\nlínea 77778\n");
        assert_eq!((page.total_lines, page.next_offset), (100_000, Some(77_779)));
    }
}

#[test]
fn a_line_longer_than_a_page_is_cut_and_the_next_page_passes_it() {
    let page = page(std::io::repeat(b'x').take(3 << 20).chain(&b"\nend"[..]), 0, None, 100).unwrap();
    assert_eq!((page.content, page.total_lines, page.next_offset), ("x".repeat(100), 2, Some(1)));
    assert!(page.notice.unwrap().contains("Line 0 is cut"));
}

#[test]
fn what_cannot_be_read_is_refused_with_the_reason() {
    assert_refused(page(&b"\x89PNG\r\n\x1a\n\0\0"[..], 0, None, 99), "binary");
    assert_refused(page(&b"\xff\xfe\0\0a\0\0\0"[..], 0, None, 99), "UTF-32");
    assert_refused(page(&b"a\nb\n"[..], 2, None, 99), "it has 2 lines");
    assert_refused(page(&b"a"[..], 0, Some(0), 99), "`limit`");
    assert_eq!(page(&b""[..], 0, None, 99).unwrap().total_lines, 0);
}

#[test]
fn invalid_text_is_pointed_out_and_never_damaged() {
    let latin1 = b"caf\xe9 = 1\r\n\x83\x5c\r\n";
    let page = page(&latin1[..], 0, Some(1), 99).unwrap();
    assert!(page.content == "caf\u{fffd} = 1\n" && page.notice.is_some());
    assert_eq!(edited(latin1, "= 1", "= 2\nx", false).unwrap(), b"caf\xe9 = 2\r\nx\r\n\x83\x5c\r\n");
    assert_refused(edited(latin1, "= 1", "= é", false), "must be ASCII");
    assert_refused(edited(latin1, "\\", "/", true), "inside a character");
    assert_refused(edited(b"\xff\xfea\0\0\xd8b\0", "a", "c", false), "not valid UTF-16");
    assert_refused(edited(b"a\0", "a", "b", false), "binary");
}

#[test]
fn mixed_line_ends_stay_as_they_were() {
    for (old, new, result) in [
        ("a\nb\nc", "A\nB\nC", "A\r\nB\nC\r\nd"),
        ("a\r\nb\r\nc\r\n", "a\nb\nnew\nc\n", "a\r\nb\nnew\r\nc\r\nd"),
        ("b", "b1\nb2", "a\r\nb1\nb2\nc\r\nd"),
        ("\nb", "", "a\nc\r\nd"),
        ("d", "d\ne", "a\r\nb\nc\r\nd\r\ne"),
    ] {
        assert_eq!(edited("a\r\nb\nc\r\nd", old, new, false).unwrap(), result.as_bytes(), "{old:?}");
    }
}

#[test]
fn old_must_name_one_place() {
    assert_refused(edited("a a a", "a", "b", false), "occurs 3 times");
    assert_refused(edited("aaa", "aa", "b", false), "occurs 2 times");
    assert_refused(edited("a", "b", "c", true), "occurs 0 times");
    assert_refused(edited("a", "", "c", true), "`old` is empty");
    assert_refused(edited("a".repeat(1 << 16), "a", &"b".repeat(1 << 10), true), "32 MiB");
}

#[test]
fn no_page_and_no_match_gives_away_part_of_a_secret() {
    let secrets = Secrets::on(Vec::new());
    let file =
        format!("-----BEGIN PRIVATE KEY-----\n{0}\n{0}\npassword = 'quince-9931'\nport = 99\n", "q7Lm".repeat(16));
    let read = |offset, max_bytes| {
        PageRequest { offset, limit: Some(1), max_bytes, secrets: secrets.clone() }
            .read(file.as_bytes())
            .unwrap()
            .content
    };
    assert_eq!([read(2, 99), read(3, 16)], ["[secret:private_key]\n", "password = '[sec"]);
    let edit = |old| Edit::new(old, "80", false).unwrap().sparing(&secrets).apply(file.as_bytes());
    assert_refused(edit("'qu"), "0 times outside secrets");
    assert_eq!(edit("99").unwrap().bytes, file.replace("= 99", "= 80").as_bytes());
}

#[test]
fn a_huge_file_and_a_folder_are_refused() {
    let (folder, edit) = (tempfile::tempdir().unwrap(), Edit::new("a", "b", false).unwrap());
    let (path, request) = (
        folder.path().join("huge"),
        PageRequest { offset: 0, limit: None, max_bytes: 99, secrets: Secrets::default() },
    );
    fs::File::create(&path).unwrap().set_len(MAX_EDIT_BYTES + 1).unwrap();
    assert_refused(local::edit(&path, &edit), "limit of 32 MiB");
    assert_refused(local::read(&path, &request), "huge: it is a binary file");
    assert_refused(local::read(folder.path(), &request), "folder");
    // Windows would write every byte of such a file.
    if cfg!(unix) {
        fs::File::create(&path).unwrap().set_len(MAX_READ_BYTES + 1).unwrap();
        assert_refused(local::read(&path, &request), "limit of 2 GiB");
    }
}

#[cfg(unix)]
#[test]
fn an_edit_keeps_the_mode_and_both_kinds_of_link() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let [file, hard, soft] = ["file", "hard", "soft"].map(|name| folder.path().join(name));
    fs::write(&file, "one two three").unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o750)).unwrap();
    fs::hard_link(&file, &hard).and(symlink("file", &soft)).unwrap();
    for (old, new, result) in [("two", "twenty-two", "one twenty-two three"), ("one twenty-", "", "two three")] {
        assert_eq!(local::edit(&soft, &Edit::new(old, new, false).unwrap()).unwrap(), 1);
        assert_eq!(fs::read_to_string(&hard).unwrap(), result);
    }
    assert!(soft.is_symlink() && fs::metadata(&file).unwrap().permissions().mode() & 0o777 == 0o750);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn the_pages_of_a_file_are_its_text(lines in vec("[aé🎉 ]{0,5}\r?\n", 0..30), last in "é?", limit in 1..9u64, max_bytes in 21..90usize) {
        let text = lines.concat() + &last;
        for file in saved(&text) {
            let (mut read, mut next) = (String::new(), Some(0));
            while let Some(offset) = next {
                let page = page(&file[..], offset, Some(limit), max_bytes).unwrap();
                prop_assert!(page.content.len() <= max_bytes && page.total_lines == text.lines().count() as u64);
                (read, next) = (read + &page.content, page.next_offset);
            }
            prop_assert_eq!(read, text.replace("\r\n", "\n"));
        }
    }

    #[test]
    fn an_edit_is_a_replacement_in_the_files_own_form(text in "[aéè\n]{0,30}\n", old in "[aéè\n]{1,2}", new in "[aé🎉\n]{0,4}", crlf: bool) {
        prop_assume!(old != new && text.contains(&old));
        let form = |text: &str| saved(&text.replace('\n', if crlf { "\r\n" } else { "\n" }));
        for (file, expected) in form(&text).into_iter().zip(form(&text.replace(&old, &new))) {
            prop_assert_eq!(edited(file, &old, &new, true).unwrap(), expected);
        }
    }
}
