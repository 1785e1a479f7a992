//! The search index changes no answer.

use diesel::dsl::sql;
use diesel::sql_types::BigInt;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::json;

use super::super::search_index::{CALLS, COMMANDS};
use super::*;

fn word(chance: &mut StdRng, most: usize) -> String {
    let letters = ['a', 'A', 'b', 'é', 'É', '界', '%', '\\', '"', ' '];
    (0..chance.random_range(1..=most)).map(|_| letters.choose(chance).unwrap()).collect()
}

fn indexed_to(server: &mut Server) -> (i64, i64) {
    server.store.database.run(|db| Ok((COMMANDS.indexed_to(db)?, CALLS.indexed_to(db)?))).unwrap()
}

#[test]
fn any_search_agrees_with_reading_every_row() {
    let (home, mut chance) = (Home::new(), StdRng::seed_from_u64(7));
    let mut server = home.start(None);
    let (mut commands, mut calls) = (Vec::new(), Vec::new());
    for n in 0..1_300 {
        let (text, failed) = (word(&mut chance, 8), chance.random_ratio(1, 3));
        server.run(&text, failed.into());
        commands.insert(0, (text, failed));
        let (text, session) = (word(&mut chance, 8), *["main", "other"].choose(&mut chance).unwrap());
        server.call(json!({ "command": text }), json!({}), if failed { Outcome::Failed } else { Outcome::Ok });
        let set_session = format!("UPDATE calls SET session = '{session}' WHERE id = {}", n + 1);
        server.store.database.run(|db| db.batch_execute(&set_session)).unwrap();
        calls.insert(0, (text, failed, session));
        if n == 1_250 {
            server.index();
        }
    }
    assert_eq!(indexed_to(&mut server), (1_200, 1_200));

    for _ in 0..60 {
        let text =
            Some(word(&mut chance, 4)).filter(|text| chance.random_ratio(9, 10) && !text.eq_ignore_ascii_case("a"));
        let query = HistoryQuery { text: text.clone(), failed_only: chance.random(), ..everything() };
        let matches = |row: &str, failed: bool| {
            row.to_lowercase().contains(&text.as_deref().unwrap_or_default().to_lowercase())
                && (failed || !query.failed_only)
        };
        let expected: Vec<_> = commands.iter().filter(|row| matches(&row.0, row.1)).map(|row| row.0.clone()).collect();
        assert_eq!(
            server.timeline(HistoryQuery { source: Some(Author::Person), ..query.clone() }),
            expected,
            "{query:?}"
        );
        let found =
            server.store.calls_before(&HistoryQuery { session: Some("main".into()), ..query.clone() }, i64::MAX);
        let found: Vec<_> = found.unwrap().into_iter().map(|call| call.row.summary).collect();
        let expected = calls.iter().filter(|row| matches(&row.0, row.1) && row.2 == "main").map(|row| row.0.clone());
        assert_eq!(found, expected.collect::<Vec<_>>(), "{query:?}");
    }
}

#[test]
fn a_row_is_found_among_others_that_have_all_its_terms() {
    let home = Home::new();
    let mut server = home.start(Some(0));
    home.execute(
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1200)
         INSERT INTO commands (command_text, executed_at)
         SELECT iif(i IN (1, 700, 701, 1200), 'abcd ' || i, 'abc bcd'), i FROM n",
    );
    server.index();
    assert_eq!(texts(server.store.history(&holding("abcd")).unwrap()), ["abcd 1", "abcd 700", "abcd 701", "abcd 1200"]);
}

#[test]
fn a_late_result_and_a_reused_id_are_found() {
    let home = Home::new();
    let mut server = home.start(None);
    let slow = server.begin_call(json!({ "command": "slow" }));
    for _ in 0..200 {
        server.run("filler", 0);
        server.call(json!({}), json!({}), Outcome::Ok);
    }
    server.index();
    assert_eq!(indexed_to(&mut server), (200, 200));
    server.end_call(slow, json!({ "output": "needle" }), Outcome::Ok);
    home.execute("DELETE FROM commands WHERE id > 190");
    server.run("needle", 0);
    for _ in 0..2 {
        assert_eq!(server.timeline(holding("needle")), ["needle", "slow"]);
        server.index();
    }
}

#[test]
fn a_period_is_searched_whichever_way_the_ids_run_and_old_rows_leave_the_index() {
    for time in ["i", "1000 - i"] {
        let home = Home::new();
        let mut server = home.start(Some(0));
        home.execute(&format!(
            "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000)
             INSERT INTO commands (command_text, executed_at) SELECT 'row ' || ({time}), {time} FROM n"
        ));
        server.index();
        let found = server.store.history(&HistoryQuery { period: Some(498.0..502.0), ..holding("row") }).unwrap();
        assert_eq!(texts(found), ["row 498", "row 499", "row 500", "row 501"]);
        let count =
            |db: &mut SqliteConnection| sql::<BigInt>("SELECT count(*) FROM commands_search").get_result::<i64>(db);
        assert_eq!(server.store.database.run(count).unwrap(), 1_000);
        assert_eq!(home.start(Some(1)).store.database.run(count).unwrap(), 0);
    }
}

#[test]
fn scripts_are_listed_a_page_at_a_time() {
    let home = Home::new();
    let store = &mut home.start(None).store;
    (0..201).for_each(|n| store.save_script(&format!("Déploy {n:03}"), "1").unwrap());
    let mut page = |query, offset| store.scripts(query, offset).map(|(page, next)| (page.len(), next)).unwrap();
    assert_eq!([page("", 0), page("", 200), page("dÉploy 01", 0)], [(200, Some(200)), (1, None), (10, None)]);
}
