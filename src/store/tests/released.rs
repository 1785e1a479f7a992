//! A database of each released format, as `tests/fixtures/databases` has them in SQL.

use super::*;

const FORMATS: [&str; 1] = [include_str!("../../../tests/fixtures/databases/format-2.sql")];

#[test]
fn each_released_format_reads_the_same_before_and_after_its_migration() {
    for format in FORMATS {
        let home = Home::new();
        home.execute(format);
        let untouched = fs::read(home.file()).unwrap();
        let mut reader = Store::read_only(&home.file(), home.0.path()).unwrap();
        let before = reader.history(&everything()).unwrap();
        assert_eq!(texts(reader.history(&holding("ÉTÉ")).unwrap()), ["echo 'été'; exit 3"]);
        assert!(reader.calls_before(&holding("echo"), i64::MAX).unwrap().is_empty());
        drop(reader);
        assert_eq!(fs::read(home.file()).unwrap(), untouched);

        let mut server = home.start(Some(0));
        assert_eq!((server.rows(), server.store.take_notice()), (before.clone(), None));
        let ends: Vec<_> = before.iter().map(|row| (row.source, row.status.as_str(), row.exit_code)).collect();
        let expected = [
            (Author::Ai, "completed", Some(3)),
            (Author::Person, "completed", Some(0)),
            (Author::Ai, "interrupted", None),
        ];
        assert_eq!(ends, expected);
        assert_eq!(texts(server.store.conversation_commands(1, 0, 9).unwrap().0), ["echo 'été'; exit 3"]);
        assert_eq!(server.store.script("greet").unwrap().content.unwrap(), "echo hello $1");
        server.call(serde_json::json!({ "command": "new" }), serde_json::json!({}), Outcome::Ok);
        assert_eq!(server.timeline(everything()), ["new", "ls"]);
    }
}
