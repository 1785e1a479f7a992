//! Turns the NULs that part values, as in the output of `find -print0`, into line ends.

use std::borrow::Cow;

/// `line` with each of its values on a line of its own.
pub fn split_at_nuls(line: &str) -> Cow<'_, str> {
    if !line.contains('\0') {
        return line.into();
    }
    let values = || line.split('\0').filter(|value| !value.is_empty());
    // UTF-16 that is printed as bytes has a NUL beside each letter, and its lines start with one or with a byte order
    // mark. It is meant to be read as words.
    let is_utf16 = line.starts_with(['\0', '\u{fffd}'])
        && values().filter(|value| value.chars().nth(1).is_some()).count() * 2 <= values().count();
    if is_utf16 {
        return line.replace('\0', "").into();
    }
    values().filter(|value| !value.trim().is_empty()).collect::<Vec<_>>().join("\n").into()
}
