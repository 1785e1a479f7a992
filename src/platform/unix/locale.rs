//! A UTF-8 locale for shells whose server was started without one. The terminal always speaks UTF-8.

use std::ffi::{CString, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::ptr;

use crate::platform::Env;

/// Older versions of macOS lack `C.UTF-8`.
const UTF8_LOCALE: &str = if cfg!(target_os = "macos") { "en_US.UTF-8" } else { "C.UTF-8" };

/// Gives `env` a UTF-8 character set where it would have only ASCII. `LC_ALL` is an explicit choice, and stays.
pub fn ensure_utf8(env: &mut Env) {
    let value = |name| env.get(OsStr::new(name)).filter(|value| !value.is_empty());
    let is_ascii = |locale: &OsStr| locale == "C" || locale == "POSIX";
    let variable = match (value("LC_ALL"), value("LC_CTYPE"), value("LANG")) {
        (None, None, None) => "LANG",
        (None, Some(locale), _) | (None, None, Some(locale)) if is_ascii(locale) || !is_installed(locale) => "LC_CTYPE",
        _ => return,
    };
    env.insert(variable.into(), UTF8_LOCALE.into());
}

fn is_installed(locale: &OsStr) -> bool {
    let Ok(name) = CString::new(locale.as_bytes()) else { return false };
    // SAFETY: the name is terminated, and a locale that was made is freed.
    unsafe {
        let loaded = libc::newlocale(libc::LC_CTYPE_MASK, name.as_ptr(), ptr::null_mut());
        if !loaded.is_null() {
            libc::freelocale(loaded);
        }
        !loaded.is_null()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_ascii_character_set_is_replaced() {
        for (given, added) in [
            (&[][..], Some("LANG")),
            (&[("LANG", ""), ("LC_ALL", "")], Some("LANG")),
            (&[("LANG", "C")], Some("LC_CTYPE")),
            (&[("LANG", "xx_YY.UTF-8")], Some("LC_CTYPE")),
            (&[("LANG", UTF8_LOCALE), ("LC_CTYPE", "POSIX")], Some("LC_CTYPE")),
            (&[("LANG", UTF8_LOCALE)], None),
            (&[("LC_CTYPE", UTF8_LOCALE)], None),
            (&[("LC_ALL", "C")], None),
        ] {
            let mut env: Env = given.iter().map(|(name, value)| (name.into(), value.into())).collect();
            let mut expected = env.clone();
            expected.extend(added.map(|name| (name.into(), UTF8_LOCALE.into())));
            ensure_utf8(&mut env);
            assert_eq!(env, expected, "{given:?}");
        }
    }
}
