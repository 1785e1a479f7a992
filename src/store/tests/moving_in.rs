//! Databases of powershell-terminal-mcp.

use diesel::dsl::sql;
use diesel::sql_types::Text;

use super::*;

const TABLES: &str = include_str!("../../../migrations/0001_earlier_tables/up.sql");
const ROWS: &str = "
    PRAGMA foreign_keys = OFF;
    INSERT INTO conversations VALUES (7, 'old work', 'active', 1000, NULL), (8, NULL, NULL, 5, NULL);
    INSERT INTO commands VALUES
        (1, 7, 2, 'git push', 3221225786, 0, 'completed', 1, 'context', 1, 'rejected', 'failed', 1001.5),
        (2, 7, 1, 'python', NULL, 1, 'interactive:IDLE', 0, NULL, 0, NULL, NULL, 1002),
        (3, 99, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
        (4, NULL, NULL, x'ff41', 'odd', 'yes', 'running', NULL, NULL, NULL, NULL, NULL, 1e300);
    INSERT INTO scripts VALUES ('hello', '''hi''', 1, 1, NULL, NULL);";

pub fn earlier_home() -> Home {
    let home = Home::new();
    home.execute(&format!("{TABLES}{ROWS}"));
    home
}

fn values(file: &Path) -> Vec<String> {
    let columns = "id conversation_id sequence_num command_text exit_code success status has_errors error_context \
                   line_count output_text output_persisted executed_at";
    let quoted: Vec<_> = columns.split(' ').map(|column| format!("quote({column})")).collect();
    let mut db = SqliteConnection::establish(file.to_str().unwrap()).unwrap();
    sql::<Text>(&format!("SELECT {} FROM commands", quoted.join(" || "))).load(&mut db).unwrap()
}

#[test]
fn every_value_is_kept_and_odd_ones_can_be_read() {
    let home = earlier_home();
    let before = values(&home.file());
    let mut server = home.start(None);
    assert_eq!(values(&home.file()), before);
    assert!(server.store.take_notice().unwrap().contains("commands.db.before-move"));
    assert_eq!(server.texts(), ["", "git push", "python", "\u{fffd}A"]);
    assert_eq!(texts(server.store.conversation_commands(7, 0, 9).unwrap().0), ["python", "git push"]);
    let failed = server.store.command("1").unwrap().unwrap();
    assert_eq!((failed.output.as_deref(), failed.row.exit_code), (Some("rejected"), Some(3221225786)));
    assert_eq!(server.store.conversations(9).unwrap().len(), 2);
    assert_eq!(server.store.script("hello").unwrap().content.unwrap(), "'hi'");
    server.store.count_script_use("hello").unwrap();
    assert_eq!(server.store.script("hello").unwrap().times_used, 1);
    let beyond_ascii = HistoryQuery::parse(None, None, Some("é"), false, 9).unwrap();
    assert_eq!(server.store.history(&beyond_ascii).unwrap(), []);
}

#[test]
fn the_copy_has_what_was_still_in_the_log_and_overwrites_nothing() {
    let home = Home::new();
    let _still_open = home.execute(&format!("PRAGMA journal_mode = WAL; {TABLES}{ROWS}"));
    fs::write(home.0.path().join("commands.db.before-move"), "mine").unwrap();
    home.start(None).run("new", 0);
    home.start(None);
    assert_eq!(home.files_named("before-move").len(), 2);
    assert_eq!(values(&home.0.path().join("commands.db.before-move-2")), values(&home.file())[..4]);
    assert_eq!(fs::read(home.0.path().join("commands.db.before-move")).unwrap(), b"mine");
}

#[test]
fn history_stays_until_the_owner_changes_retention() {
    for settings in [
        &[None, None, Some(30)][..],
        &[Some(30), Some(30), Some(31)],
        &[Some(30), None, Some(30)],
        &[Some(30), Some(0), Some(30)],
    ] {
        let home = earlier_home();
        let kept = settings.iter().map(|&days| home.start(days).store.command("1").unwrap().is_some());
        assert_eq!(kept.collect::<Vec<_>>(), [true, true, false], "{settings:?}");
    }
}

#[test]
fn later_history_expires_while_the_moved_in_is_spared() {
    let home = earlier_home();
    home.start(None).run("ours", 0);
    home.execute("UPDATE commands SET executed_at = 2000 WHERE command_text = 'ours'");
    assert_eq!(home.start(None).rows().len(), 4);
}

#[test]
fn reading_does_not_move_in_or_make_a_file() {
    let home = earlier_home();
    let before = fs::read(home.file()).unwrap();
    assert_eq!(Store::read_only(&home.file(), home.0.path()).unwrap().history(&everything()).unwrap().len(), 4);
    assert_eq!(fs::read(home.file()).unwrap(), before);
    let home = Home::new();
    assert_eq!(Store::read_only(&home.file(), home.0.path()).unwrap().history(&everything()).unwrap(), []);
    assert!(!home.file().exists());
}
