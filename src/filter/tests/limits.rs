use super::{failing, numbered, succeeding};
use crate::filter::kind::CommandKind;
use crate::filter::{Reduced, Truncation};

#[test]
fn output_that_fits_is_untouched() {
    let text = format!("same\nsame\n\n  indented\nerror: not really\n{}end", numbered(0..300, "§"));
    assert_eq!(failing("./job").prints(&text), Reduced { text, omitted_lines: 0, next_offset: None });
}

#[test]
fn each_kind_has_its_threshold_and_an_explicit_budget_lifts_it() {
    let printed = numbered(0..900, "§");
    assert_eq!(succeeding("./job").prints(&printed).omitted_lines, 870);
    assert_eq!(succeeding("./job").within(20_000).prints(&printed).omitted_lines, 0);
    assert_eq!(succeeding("Get-Content a.txt").prints(&printed).omitted_lines, 0);
    let strict = succeeding("Get-Content a.txt").with(|settings| settings.thresholds.file_viewing = 899);
    assert_eq!(strict.prints(&printed).omitted_lines, 1);
}

#[test]
fn a_commands_kind_is_read_from_its_programs() {
    for (command, kind) in [
        ("cd shop; .\\venv\\Scripts\\PIP.exe install flask", CommandKind::Install),
        ("npm run test", CommandKind::Test),
        ("npm test | Select-String fail", CommandKind::LogSearch),
        ("gci -Recurse | Sort-Object Length", CommandKind::FileListing),
        ("cat a.txt && ./job", CommandKind::Generic),
        ("", CommandKind::Generic),
    ] {
        assert_eq!(CommandKind::of(command), kind, "{command}");
    }
}

#[test]
fn the_owner_sets_the_head_and_the_tail() {
    let ends = |head_lines, tail_lines| {
        let command = succeeding("./job").with(|settings| settings.truncation = Truncation { head_lines, tail_lines });
        command.prints(&numbered(0..100_000, "row §")).text
    };
    assert_eq!(ends(2, 1), "row 0\nrow 1\n[offset 2-99998 hidden]\nrow 99999");
    assert_eq!(ends(0, 0), "[offset 0-99999 hidden]");
    assert!(ends(150, 200).contains("row 149\n[offset 150-99799 hidden]\nrow 99800"));
}

#[test]
fn repeats_are_counted() {
    for copies in [5000, 200_000] {
        let answer = succeeding("./job").prints(&format!("start\n{}gave up", "retrying\n".repeat(copies)));
        assert_eq!(answer.text, format!("start\nretrying\n[repeated {} more times]\ngave up", copies - 1));
    }
}

#[test]
fn one_huge_line_keeps_both_ends() {
    let line = format!("{{\"first\":{}\"last\"}}", "\"é\",".repeat(300_000));
    let answer = succeeding("./job").prints(&line);
    answer.has(&["{\"first\":\"é\"", " [offset 0 cut] ", "\"é\",\"last\"}"]).fits(8000);
    assert!(answer.text.len() > 7000);
}

#[test]
fn a_long_table_keeps_its_header() {
    let header = "Mode    Length Name\n----    ------ ----\n";
    for (before, rows) in [(0, 2000), (100, 2000), (100, 30_000)] {
        let printed = numbered(0..before, "step §") + "\n" + header + &numbered(0..rows, "-a---     1024 order-§.csv");
        succeeding("./job").prints(&printed).has(&[header, &format!("order-{}.csv", rows - 1)]).fits(1200);
    }
}
