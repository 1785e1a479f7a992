use super::{Command, failing, fixture, numbered, succeeding};

const COUNTS: &str = "33 tests, 2 failed, 30 passed, 1 skipped (";

/// The recordings are small, so the threshold is lowered.
fn script() -> Command {
    failing("./check.ps1").with(|settings| settings.thresholds.test = 5)
}

#[test]
fn each_runner_is_known_by_its_output_and_summed_up() {
    for (names, runner, wanted) in [
        (&["cargo"][..], "cargo test", ["adds_up", "src/lib.rs:31", "right: 5"]),
        (&["node", "node-tap"], "node --test", ["adds up", "cart.test.js:3", "4 !== 5"]),
        (&["jest"], "jest", ["adds up", "cart.test.js:2", "Received: 4"]),
        (&["vitest"], "vitest", ["adds up", "cart.test.js:2", "expected 4 to be 5"]),
        (&["go-verbose"], "go test", ["TestAddsUp/small", "cart_test.go:3", "got 4, want 5"]),
        (&["pester", "pester-detailed"], "Pester", ["adds up", "Cart.Tests.ps1:3", "Expected 5, but got 4"]),
        (&["pester-3"], "Pester", ["adds up", "Cart.Tests.ps1: line 3", "But was:  {4}"]),
        (
            &["dotnet", "dotnet-classic", "dotnet-verbose"],
            "dotnet test",
            ["Cart.AddsUp", "Cart.cs:line 7", "Actual:   4"],
        ),
    ] {
        for name in names {
            let answer = script().prints(&(numbered(0..20, "preparing step §") + &fixture(name)));
            assert!(answer.text.starts_with(&format!("{runner}: {COUNTS}")), "{name}: {}", answer.text);
            answer.has(&wanted).has(&["port 5432 refused"]).lacks("ine 17").lacks("ine17").lacks("ine_17").fits(1000);
        }
    }
}

#[test]
fn pytest_gives_each_failure_its_place_and_reason() {
    for name in ["pytest", "pytest-quiet"] {
        let answer = failing("python -m pytest").prints(&fixture(name));
        assert!(answer.text.starts_with("pytest: 42 tests, 3 failed, 39 passed ("), "{}", answer.text);
        answer.has(&["test_connection", "port 5432 refused", "test_db.py:4", "test_rollback", "7 == 8"]);
        answer.lacks("test_row").fits(1000);
    }
    script().prints(&fixture("pytest-import")).has(&["pytest: 0 tests, 1 error", "test_db.py:1", "'missing_name'"]);
}

#[test]
fn go_counts_packages_when_it_does_not_name_the_tests_that_pass() {
    let answer = script().prints(&(numbered(0..40, "ok  \tshop/part§\t0.01s") + &fixture("go")));
    answer.has(&["go test: 42 packages, 1 failed, 41 passed", "got 4, want 5", "port 5432 refused"]).fits(300);
}

#[test]
fn a_run_that_does_not_add_up_goes_to_the_general_reducer() {
    script().prints(&fixture("cargo-abort")).lacks("cargo test:").has(&["adds_up ... FAILED", "SIGABRT"]);
    script().prints(&fixture("cargo-nocapture")).lacks("cargo test:").has(&["right: 5", "port 5432 refused"]);
    script().prints(&fixture("cargo").replace("30 passed", "29 passed")).lacks("cargo test:").has(&["right: 5"]);
}

fn passing_run(tests: usize) -> String {
    let result = format!("test result: ok. {tests} passed; 0 failed; 0 ignored; finished in 8.40s");
    format!("running {tests} tests\n{}\n{result}\n", numbered(0..tests, "test rejects_error_§ ... ok"))
}

#[test]
fn a_run_that_passes_is_one_line_however_long() {
    let answer = succeeding("cargo test").prints(&(passing_run(30_000) + &passing_run(2)));
    assert_eq!(answer.text, "cargo test: 30002 tests, 30002 passed (16.8s)");
}

#[test]
fn what_fails_after_the_tests_is_shown_too() {
    let answer = failing("npm test").prints(&(passing_run(100) + &fixture("tsc")));
    answer.has(&["100 passed", "error TS2322"]).fits(400);
    failing("npm test").prints(&(passing_run(100) + "coverage is 71%, under 80%\n")).has(&["100 passed", "under 80%"]);
}

#[test]
fn failures_that_do_not_fit_are_counted() {
    let reports = numbered(0..500, "---- case_§ stdout ----\nthread 'case_§' panicked at src/lib.rs:§:1:\nno row §\n");
    let printed = format!("running 500 tests\nfailures:\n{reports}test result: FAILED. 0 passed; 500 failed\n");
    failing("cargo test").prints(&printed).has(&[
        "500 failed",
        "no row 0\n",
        "no row 40\n",
        " more failed, from offset ",
    ]);
}

#[test]
fn an_explicit_budget_shows_failures_as_they_were_printed() {
    let answer = failing("pytest").within(4000).prints(&fixture("pytest"));
    answer.has(&["pytest: 42 tests", "__ test_connection __", "port 5432 refused", "7 == 8", " hidden]"]);
    failing("pytest").within(900).prints(&fixture("pytest")).has(&["FAILED test_connection", "7 == 8"]);
}

#[test]
fn the_reason_at_the_end_of_a_long_report_outlasts_a_flood() {
    let report = format!("___ test_login ___\n{}E   assert 401 == 200\n", numbered(0..300, "    step_§()"));
    let printed = format!("=== FAILURES ===\n{report}{}=== 1 failed in 9.0s ===", numbered(0..20_000, "request §"));
    for command in [failing("pytest"), failing("pytest").within(4000)] {
        command.prints(&printed).has(&["1 test, 1 failed", "test_login", "assert 401 == 200"]);
    }
}

#[test]
fn a_log_of_a_test_run_that_is_only_viewed_is_not_summed_up() {
    assert_eq!(succeeding("Get-Content test.log").prints(&fixture("cargo")).omitted_lines, 0);
}
