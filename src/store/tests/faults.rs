//! Several servers, locks, damage, and files that are not ours to write.

use std::sync::Barrier;
use std::time::{Duration, Instant};

use super::moving_in::earlier_home;
use super::*;

#[test]
fn servers_that_start_together_make_move_in_or_replace_the_database_once() {
    for round in 0..30 {
        let (home, earlier_rows) = if round % 3 == 0 { (earlier_home(), 4) } else { (Home::new(), 0) };
        if round % 3 == 1 {
            fs::write(home.file(), "somebody's text, ".repeat(500)).unwrap();
        }
        let together = Barrier::new(3);
        std::thread::scope(|scope| {
            for _ in 0..3 {
                scope.spawn(|| {
                    together.wait();
                    let mut server = home.start(None);
                    (0..5).for_each(|_| drop(server.run("x", 0)));
                    // On a loaded machine another server may hold its lock for longer than a write waits.
                    let began = Instant::now();
                    while !server.store.write_pending() {
                        assert!(began.elapsed() < Duration::from_secs(60), "{:?}", server.store.take_notice());
                    }
                });
            }
        });
        assert_eq!(home.start(None).rows().len(), earlier_rows + 15, "round {round}");
        assert_eq!(home.files_named(".db.").len(), usize::from(round % 3 < 2), "round {round}");
    }
}

#[test]
fn commands_wait_out_a_lock_and_the_notice_comes_once() {
    let home = Home::new();
    let mut server = home.start(None);
    let lock = home.execute("BEGIN EXCLUSIVE");
    server.run("one", 1);
    assert!(server.store.take_notice().unwrap().contains("locked"));
    server.run("two", 2);
    assert_eq!(server.store.take_notice(), None);
    drop(lock);
    assert_eq!(server.rows().iter().map(|row| row.exit_code).collect::<Vec<_>>(), [Some(1), Some(2)]);
}

#[test]
fn a_database_that_was_locked_at_the_start_is_used_once_it_is_free() {
    let home = earlier_home();
    let lock = home.execute("BEGIN EXCLUSIVE");
    let mut server = home.start(None);
    server.run("waited", 0);
    drop(lock);
    drop(server);
    assert!(home.start(None).texts().contains(&"waited".into()));
}

#[test]
fn a_server_that_ends_gives_its_waiting_commands_the_whole_wait() {
    let home = Home::new();
    let mut server = home.start(None);
    let _lock = home.execute("BEGIN EXCLUSIVE");
    server.run("waiting", 0);
    let began = Instant::now();
    drop(server);
    // Load can only make it longer.
    assert!(began.elapsed() > open::LOCK_WAIT / 2);
}

#[test]
fn a_full_database_holds_a_bounded_backlog() {
    let home = Home::new();
    let mut server = home.start(None);
    server.store.database.run(|db| db.batch_execute("PRAGMA max_page_count = 1")).unwrap();
    (0..12).for_each(|_| drop(server.run(&"x".repeat(1 << 20), 0)));
    assert!(server.store.take_notice().unwrap().contains("full"));
    server.store.database.run(|db| db.batch_execute("PRAGMA max_page_count = 100000")).unwrap();
    assert_eq!(server.rows().len(), 7);
}

#[test]
fn a_read_only_database_still_gives_its_scripts() {
    let home = Home::new();
    let mut server = home.start(None);
    server.store.save_script("old", "1").unwrap();
    // Permissions would not stop a test that runs as root; SQLite's error is the same.
    server.store.database.run(|db| db.batch_execute("PRAGMA query_only = ON")).unwrap();
    assert!(refusal(server.store.save_script("new", "2")).contains("readonly"));
    server.run("still runs", 0);
    assert_eq!(server.texts(), ["still runs"]);
    assert_eq!(server.store.script("old").unwrap().content.unwrap(), "1");
}

#[test]
fn a_newer_or_foreign_database_is_untouched_and_history_is_in_memory() {
    for (ours, change, named) in [
        (true, "INSERT INTO __diesel_schema_migrations (version) VALUES ('9999')", "newer release"),
        (true, "PRAGMA user_version = 99", "newer release"),
        (false, "CREATE TABLE recipes (name)", "another program"),
    ] {
        let home = Home::new();
        drop(ours.then(|| home.start(None)));
        home.execute(change);
        let before = fs::read(home.file()).unwrap();
        let mut server = home.start(None);
        server.run("works", 0);
        assert!(server.store.take_notice().unwrap().contains(named));
        assert_eq!(server.texts(), ["works"]);
        assert!(refusal(server.store.save_script("a", "1")).contains(named));
        assert!(refusal(Store::read_only(&home.file(), home.0.path())).contains(named));
        assert_eq!(server.store.take_notice(), None);
        drop(server);
        assert_eq!(fs::read(home.file()).unwrap(), before);
    }
}

#[test]
fn a_path_that_cannot_be_opened_leaves_history_in_memory() {
    let home = Home::new();
    fs::create_dir(home.file()).unwrap();
    let mut server = home.start(None);
    server.run("works", 0);
    assert!(server.store.take_notice().unwrap().contains("commands.db"));
    assert_eq!(server.texts(), ["works"]);
}

#[test]
fn each_damaged_file_is_kept_under_its_own_name() {
    let home = Home::new();
    for name in ["commands.db.damaged", "commands.db.damaged-2"] {
        fs::write(home.file(), name.repeat(300)).unwrap();
        assert!(Store::read_only(&home.file(), home.0.path()).is_err());
        let mut server = home.start(None);
        server.run("works", 0);
        assert!(server.store.take_notice().unwrap().ends_with(name));
        assert_eq!(fs::read_to_string(home.0.path().join(name)).unwrap(), name.repeat(300));
    }
    assert_eq!(home.start(None).texts(), ["works"]);
}

#[test]
fn damage_that_is_met_later_is_set_aside_and_the_scripts_are_rescued() {
    let home = Home::new();
    let mut server = home.start(None);
    server.store.save_script("precious", "1").unwrap();
    (0..200).for_each(|_| drop(server.run(&"x".repeat(1_000), 0)));
    drop(server);
    let mut bytes = fs::read(home.file()).unwrap();
    bytes[30 * 4096..32 * 4096].fill(0xaa);
    fs::write(home.file(), &bytes).unwrap();

    let mut server = home.start(None);
    assert_eq!(server.store.take_notice(), None);
    assert_eq!(server.rows(), []);
    assert!(server.store.take_notice().unwrap().contains("damaged"));
    assert_eq!(server.store.script("precious").unwrap().content.unwrap(), "1");
    assert_eq!(fs::read(home.0.path().join("commands.db.damaged")).unwrap(), bytes);
}

#[test]
fn a_command_is_found_while_its_row_is_held_back() {
    let home = Home::new();
    let mut server = home.start(None);
    let begun = server.begin("begun before the lock");
    let _lock = home.execute("BEGIN EXCLUSIVE");
    server.store.end_command(CommandEnd { id: begun.clone(), exit_code: Some(1), duration_ms: 5, line_count: 2 });
    for id in [begun, server.run("begun during it", 1)] {
        let found = server.store.command(&id).unwrap().unwrap();
        assert_eq!((found.row.status.as_str(), found.row.exit_code, found.line_count), ("completed", Some(1), Some(2)));
    }
}

#[test]
#[cfg(unix)]
fn a_deleted_database_is_begun_anew_with_a_notice() {
    let home = Home::new();
    let mut server = home.start(None);
    server.run("gone", 0);
    fs::remove_dir_all(home.0.path()).unwrap();
    server.store.save_script("saved", "1").unwrap();
    server.run("kept", 0);
    assert!(server.store.take_notice().unwrap().contains("was deleted"));
    drop(server);
    let mut server = home.start(None);
    assert_eq!((server.texts(), server.store.script("saved").is_ok()), (vec!["kept".to_owned()], true));
}

#[test]
fn a_reader_sees_earlier_writes_and_holds_up_no_later_one() {
    let home = Home::new();
    let mut server = home.start(None);
    server.run("earlier", 0);
    let read = server.store.reader().unwrap().read(|reader| {
        reader.database.run(|db| db.batch_execute("BEGIN; SELECT count(*) FROM commands"))?;
        server.run("later", 0);
        reader.history(&everything())
    });
    assert_eq!(texts(read.unwrap().unwrap()), ["earlier"]);
    assert!(!server.store.has_pending_writes());
}
