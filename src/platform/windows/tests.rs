//! Quoting, the environment and the search for shells on Windows.

use std::ffi::OsString;
use std::fs;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use windows_sys::Win32::Foundation::LocalFree;
use windows_sys::Win32::UI::Shell::CommandLineToArgvW;

use super::command_line::join;
use super::environment::{merge, variable};
use super::programs::find_in;
use super::*;
use crate::platform::tests::launch;
use crate::platform::{Backend, Env};

fn env(pairs: &[(&str, &str)]) -> Env {
    pairs.iter().map(|(name, value)| (name.into(), value.into())).collect()
}

/// The arguments, as Windows itself splits them.
fn split(arguments: &str) -> Vec<String> {
    let mut count = 0;
    // SAFETY: the list holds `count` terminated strings until it is freed.
    unsafe {
        let list = CommandLineToArgvW(wide(format!("program {arguments}")).as_ptr(), &mut count);
        let words = (1..count as usize).map(|index| String::from_utf16_lossy(until_nul(*list.add(index)))).collect();
        LocalFree(list.cast());
        words
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_arguments_arrive_as_they_were_given(words in prop::collection::vec("[a€ \t\n\"\\\\]{0,8}", 0..5)) {
        let args: Vec<OsString> = words.iter().map(OsString::from).collect();
        prop_assert_eq!(split(&join(&args)), words);
    }
}

#[test]
fn the_environment_follows_the_settings_and_keeps_what_the_client_chose() {
    let first = env(&[("Path", r"C:\old;C:\tools"), ("JAVA_HOME", "17"), ("EDITOR", "notepad")]);
    let now = env(&[("Path", r"C:\new;C:\tools"), ("JAVA_HOME", "21"), ("EDITOR", "notepad")]);
    let ours =
        env(&[("PATH", r"c:\Tools\;C:\venv;C:\old"), ("JAVA_HOME", "17"), ("editor", "vim"), ("PATHEXT", ".CPL")]);
    let merged = merge(&ours, &first, now);
    let value = |name| variable(&merged, name).unwrap().to_str().unwrap();
    assert_eq!([value("PATH"), value("JAVA_HOME"), value("EDITOR")], [r"C:\venv;C:\new;C:\tools", "21", "vim"]);
    assert!(value("PATHEXT").contains(".EXE") && value("ComSpec").ends_with("cmd.exe"));
    assert_eq!(value("WINDIR"), value("SystemRoot"));
}

#[test]
fn windows_powershell_keeps_only_its_own_module_folders() {
    let own = r"C:\Program Files\WindowsPowerShell\Modules";
    let core = find_program("pwsh").unwrap().with_file_name("Modules");
    let mut env =
        env(&[("PSMODULEPATH", &format!(r"C:\Users\a\Documents\PowerShell\Modules;{};{own}", core.display()))]);
    drop_core_modules(&mut env);
    assert_eq!(variable(&env, "PSModulePath").unwrap(), own);
}

#[test]
fn shells_are_found_with_a_stripped_path_and_bash_is_never_the_wsl_launcher() {
    let root = tempfile::tempdir().unwrap();
    let install = |program: &str| {
        let path = root.path().join(program);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, "").unwrap();
        Some(path)
    };
    let (folder, system32) = (root.path().to_str().unwrap(), root.path().join("System32"));
    let env = env(&[("SystemRoot", folder), ("ProgramFiles", folder), ("PATH", system32.to_str().unwrap())]);
    install(r"System32\bash.exe");
    assert_eq!(find_in(&env, "bash"), None);
    for (name, program) in [
        ("bash", r"Git\bin\bash.exe"),
        ("pwsh", r"PowerShell\7\pwsh.exe"),
        ("powershell.exe", r"System32\WindowsPowerShell\v1.0\powershell.exe"),
        ("cmd", r"System32\cmd.exe"),
    ] {
        let installed = install(program);
        assert_eq!(find_in(&env, name), installed);
    }
}

#[test]
fn system32_is_a_system_folder_and_the_profile_is_not() {
    assert!(is_system_folder(find_program("cmd").unwrap().parent().unwrap()));
    assert!(!is_system_folder(&std::env::home_dir().unwrap()));
}

#[test]
fn winpty_opens_only_where_it_is_built_in() {
    match open_pty(launch("cmd", &["/d"]), 80, 24, Backend::Winpty, Box::new(drop)) {
        Ok(_) => assert_eq!(Backend::default(), Backend::Winpty),
        Err(error) => assert!(Backend::default() == Backend::System && error.to_string().contains("shell.backend")),
    }
}
