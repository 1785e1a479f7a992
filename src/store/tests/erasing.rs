//! What is erased is in none of the database's files.

use serde_json::json;

use super::moving_in::earlier_home;
use super::*;

const SLIP: &str = "slip-\"7Hq2\\é";

fn stored(home: &Home, text: &str) -> bool {
    let holds = |path: &PathBuf| memchr::memmem::find(&fs::read(path).unwrap(), text.as_bytes()).is_some();
    home.files_named("commands.db").iter().any(holds)
}

#[test]
fn a_text_is_erased_from_every_table_the_log_and_the_index() {
    let home = Home::new();
    let mut server = home.start(None);
    let id = server.run(&format!("login {SLIP}"), 1);
    server.call(json!({ "command": "about it" }), json!({ "command_id": id }), Outcome::Ok);
    server.call(json!({ "command": "printed it" }), json!({ "output": SLIP }), Outcome::Ok);
    server.store.save_script("holds it", SLIP).unwrap();
    server.store.save_script("stays", "1").unwrap();
    server.store.start_conversation("", Some(SLIP)).unwrap();
    for _ in 0..200 {
        server.run("stays", 0);
        server.call(json!({ "command": "stays" }), json!({}), Outcome::Ok);
    }
    server.index();
    let slip_terms = |server: &mut Server| {
        let count = "SELECT count(*) FROM commands_search WHERE commands_search MATCH '374851'";
        let count = diesel::dsl::sql::<diesel::sql_types::BigInt>(count);
        server.store.database.run(|db| count.clone().get_result::<i64>(db)).unwrap()
    };
    assert_eq!(slip_terms(&mut server), 1);

    let erased = forget(&home.file(), SLIP).unwrap();
    scrub(&home.file()).unwrap();
    let expected =
        erase::Erased { command_ids: vec![id], calls: 2, conversation_labels: 1, scripts: vec!["holds it".into()] };
    assert_eq!((erased, slip_terms(&mut server)), (expected, 0));
    assert_eq!(server.timeline(holding("stays")).len(), 400);
    assert_eq!(server.store.scripts("", 0).unwrap().0.len(), 1);
    assert!(!stored(&home, "7Hq2") && stored(&home, "stays"));
}

#[test]
fn a_row_takes_its_command_and_the_calls_about_it_along() {
    let home = Home::new();
    let mut server = home.start(None);
    let id = server.run("typo-7Hq2", 0);
    (0..2).for_each(|_| server.call(json!({ "command": "typo-7Hq2" }), json!({ "command_id": id }), Outcome::Ok));
    server.call(json!({ "command": "stays" }), json!({}), Outcome::Ok);
    assert_eq!(server.store.erase_row(&RowId::Call(2)).unwrap().rows(), 3);
    scrub(&home.file()).unwrap();
    assert!(refusal(server.store.erase_row(&RowId::Command(id))).contains("no longer"));
    assert_eq!(server.timeline(everything()), ["stays"]);
    assert!(!stored(&home, "7Hq2"));
}

#[test]
fn a_predecessors_file_is_erased_from_and_not_moved_in() {
    let home = earlier_home();
    assert_eq!(forget(&home.file(), "rejected").unwrap().command_ids, ["1"]);
    scrub(&home.file()).unwrap();
    assert!(!stored(&home, "rejected") && !stored(&home, "command_id") && stored(&home, "python"));
}
