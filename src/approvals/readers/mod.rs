//! What is known to only read. The knowledge is in the two YAML files beside this one.

mod arguments;
mod checks;
mod cmdlets;
mod programs;
mod sed;

use std::{collections::BTreeSet, sync::LazyLock};

pub use self::{cmdlets::PowerShellReaders, programs::ProgramReaders};

pub static PROGRAMS: LazyLock<ProgramReaders> =
    LazyLock::new(|| serde_yaml::from_str(include_str!("programs.yaml")).expect("programs.yaml is valid"));

pub static POWERSHELL: LazyLock<PowerShellReaders> = LazyLock::new(|| {
    serde_yaml::from_str(&include_str!("powershell.yaml").to_lowercase()).expect("powershell.yaml is valid")
});

/// The programs and builtins that are listed, parted by spaces.
pub fn reader_names() -> String {
    Vec::from_iter(BTreeSet::from_iter(PROGRAMS.names())).join(" ")
}

/// `Ok` if it only reads, and else the word that makes it do more.
pub type Reading = Result<(), Objection>;

pub enum Objection {
    Unlisted,
    Argument(String),
}

impl Objection {
    fn to(word: &super::syntax::Word) -> Self {
        Self::Argument(word.source.clone())
    }
}
