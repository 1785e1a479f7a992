//! Takes the user's name, their machine's and their folders out of a report.

use std::{
    cmp::Reverse,
    env,
    path::{Path, PathBuf},
};

use anyhow::Result;
use regex::bytes::{Regex, RegexBuilder};
use sysinfo::System;

pub struct Redactor(Regex);

impl Redactor {
    pub fn for_this_user(shell: &Path) -> Result<Self> {
        let installed = [env::current_exe()?, shell.into()].map(|program| program.parent().map(PathBuf::from));
        let folders = installed.into_iter().chain([env::home_dir(), Some(env::temp_dir())]).flatten();
        // A folder at the top, such as /tmp, is nobody's.
        let folders = folders.filter(|folder| folder.components().count() > 2);
        let home_name = env::home_dir().and_then(|home| Some(home.file_name()?.to_string_lossy().into_owned()));
        let user = ["USER", "LOGNAME", "USERNAME", "USERDOMAIN"].into_iter().filter_map(|name| env::var(name).ok());
        let host = System::host_name().unwrap_or_default();
        let hosts = [host.split('.').next().unwrap_or_default().to_owned(), host];
        Self::new(
            folders.map(|folder| folder.display().to_string()).chain(home_name).chain(user).chain(hosts).collect(),
        )
    }

    fn new(mut names: Vec<String>) -> Result<Self> {
        names.retain(|name| !name.is_empty());
        names.sort_by_key(|name| Reverse(name.len()));
        // Git Bash and error messages write a path's separators in other ways.
        let pattern = |name: &String| name.split(['/', '\\']).map(regex::escape).collect::<Vec<_>>().join(r"[/\\]+");
        let names = names.iter().map(pattern).collect::<Vec<_>>().join("|");
        // A name counts as a whole word, or straight after an escape sequence, which ends in a letter.
        let pattern = format!(r"(?:\x1b\[[0-9;?]*[A-Za-z]|\b{{start-half}})({names})\b{{end-half}}");
        Ok(Self(RegexBuilder::new(&pattern).case_insensitive(true).build()?))
    }

    /// Each byte of a name becomes an `x`, so that all else stays where it was.
    pub fn redact(&self, mut bytes: Vec<u8>) -> Vec<u8> {
        let names: Vec<_> = self.0.captures_iter(&bytes).filter_map(|found| Some(found.get(1)?.range())).collect();
        names.into_iter().for_each(|name| bytes[name].fill(b'x'));
        bytes
    }

    pub fn redact_text(&self, text: &str) -> String {
        String::from_utf8_lossy(&self.redact(text.into())).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_go_in_any_case_and_spelling_of_a_path_and_other_words_stay() {
        let redactor = Redactor::new([r"C:\Users\ZOE~1", "zoë", "ro", ""].map(String::from).into()).unwrap();
        assert_eq!(redactor.redact_text("\x1b[32mZOË@ro: row 1"), "\x1b[32mxxxx@xx: row 1");
        assert_eq!(redactor.redact_text(r"c:/users/zoe~1/a 'C:\\Users\\ZOE~1'"), "xxxxxxxxxxxxxx/a 'xxxxxxxxxxxxxxxx'");
    }
}
