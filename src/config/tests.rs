use super::{yaml::parse, *};

const SHIPPED: &str = include_str!("../../config.yaml");
const CLEAN: &str =
    "shell:\n  cwd: D:\\Projets\\Été\n  cols: 123\n  load_profile: true\nclaude:\n  thresholds:\n    test: 7\n";

/// The settings in a form that can be compared.
fn read(text: impl AsRef<[u8]>) -> String {
    let (settings, unknown) = parse(text.as_ref()).unwrap();
    assert_eq!(unknown, [""; 0]);
    format!("{settings:#?}")
}

fn refusal(text: impl AsRef<[u8]>) -> String {
    format!("{:#}", parse(text.as_ref()).unwrap_err())
}

#[test]
fn the_shipped_file_has_every_key_at_its_default() {
    let defaults = format!("{:#?}", Settings::default());
    assert_eq!(read(SHIPPED), defaults);
    let keys = |text: &str| {
        let lines = text.lines().map(str::trim).filter(|line| !line.starts_with('#'));
        lines.filter_map(|line| Some(line.split_once(':')?.0.trim_start_matches('_').to_owned())).collect::<Vec<_>>()
    };
    assert_eq!(keys(SHIPPED), keys(&defaults));
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    let (settings, _) = parse(CLEAN.as_bytes()).unwrap();
    assert_eq!((settings.shell.cwd, settings.shell.cols), (Some(r"D:\Projets\Été".into()), 123));
    assert_eq!((settings.shell.load_profile, settings.claude.filter().thresholds.test), (true, 7));

    let marked = format!("\u{feff}{}", CLEAN.replace('\n', "\r\n"));
    let variants: [Vec<u8>; _] = [
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.into(),
        CLEAN.replace("cols", "backend:\n  cols").replace('\n', "\r").into(),
        CLEAN.replace('7', "\"7\" # quoted").into(),
        CLEAN.replace("  ", "\t").into(),
        CLEAN.replace(' ', "\u{a0}").into(),
        CLEAN.replace('\n', " \t\n\n").into(),
        CLEAN.replace('\n', " # why\n# more\n").into(),
        CLEAN.replace("shell", "Shell").replace("cols: 123", "COLS : '123'").replace("true", "Yes").into(),
        CLEAN.replace(": ", ":").into(),
        [b"# caf\xe9\n---\n", CLEAN.as_bytes()].concat(),
    ];
    for variant in variants {
        assert_eq!(read(&variant), read(CLEAN), "{}", String::from_utf8_lossy(&variant));
    }
}

#[test]
fn whatever_is_left_empty_has_its_default() {
    let texts = [
        "",
        "# nothing yet\n",
        "---\n",
        "shell:\nserver: null\nclaude: ~\nbuffer: {}",
        "server:\n  port:\n  host: NULL # later\n  public_url: ''\nshell:\n  program: \"\"",
        "claude:\n  thresholds:\n    test:\n  error_patterns:\n  # - oops\ndatabase: {path: null, retention_days: null}",
    ];
    for text in texts {
        assert_eq!(read(text), format!("{:#?}", Settings::default()), "{text}");
    }
}

#[test]
fn patterns_keep_their_case_and_colons_at_either_indent() {
    for margin in ["  ", "    "] {
        let text = format!("claude:\n  error_patterns:\n{margin}- \"At line:\"\n{margin}- 'a #b'\n{margin}- 404\n");
        assert_eq!(parse(text.as_bytes()).unwrap().0.claude.filter().error_patterns, ["At line:", "a #b", "404"]);
    }
}

#[test]
fn a_wrong_value_is_named_with_its_line() {
    let cases = [
        ("server", "port: eighty"),
        ("server", "port: 65536"),
        ("server", "host: 0.0.0.0"),
        ("server", "public_url: https://example.org/terminal"),
        ("server", "auto_open_browser: maybe"),
        ("shell", "timeout: -1"),
        ("shell", "timeout: 1,5"),
        ("shell", "cols: 0"),
        ("shell", "backend: conhost"),
        ("claude", "tools: some"),
        ("claude", "error_patterns: oops"),
        ("database", "retention_days: 30d"),
    ];
    for (section, line) in cases {
        let message = refusal(format!("buffer:\n  max_lines:\n{section}:\n  {line}\n"));
        let key = format!("{section}.{}", line.split(':').next().unwrap());
        assert!(message.contains(&key) && message.contains("line 4"), "{message}");
    }
    assert!(refusal("shell: bash").contains("`key: value`"));
    for twice in ["server:\n  port: 1\n  port: 2", "server:\n  port: 1\n  Port: 2"] {
        assert!(refusal(twice).contains("duplicate") && refusal(twice).contains("port"));
    }
}

#[test]
fn a_path_is_never_misread() {
    for path in [r#""C:\new\temp""#, r#""C:\Users\me""#] {
        let message = refusal(format!("database:\n  path: {path}"));
        assert!(message.contains("single quotes") && message.contains("line 2"), "{message}");
    }
    for latin1 in [&b"database:\n  path: caf\xe9.db"[..], b"claude:\n  error_patterns: [\xe9chec]"] {
        let message = refusal(latin1);
        assert!(message.contains("UTF-8") && message.contains("line 2"), "{message}");
    }
}

#[test]
fn unknown_keys_are_named_and_the_rest_is_read() {
    let (settings, unknown) = parse(b"colour: red\nshell:\n  colls: 1\n  rows: 30").unwrap();
    assert_eq!((settings.shell.rows, unknown), (30, vec!["colour".to_owned(), "shell.colls".to_owned()]));
}

#[test]
fn only_a_file_that_is_named_must_exist() {
    let home = tempfile::tempdir().unwrap();
    assert_eq!(Config::load(&home).unwrap().database_path(), home.path().join("commands.db"));
    let missing = Config::read(home.path(), Some(&home.path().join("other.yaml"))).unwrap_err();
    assert!(missing.to_string().contains("other.yaml"));
}
