use proptest::collection::vec;
use proptest::prelude::*;

use super::{failing, numbered, succeeding};
use crate::filter::intent::Intent;
use crate::terminal::tests::seeded;

const SOURCE: &str = "def step_§(value): return check(value, error_code=§)";
const LOG: &str = "10:42:07 INFO served request §";

#[test]
fn a_commands_text_says_what_it_shows() {
    let content = [
        "Get-Content -Raw .\\src\\Big.cs",
        "cd app; echo '--- a; b ---'; cat a.py; cat b.py 2>&1",
        "git -C shop --no-pager diff HEAD~3",
        "./build | Select-String 'a|b'",
        "grep -rn ERROR app.log",
        "head -n 900 app.log",
        "tail -n +100 big.py",
        "Get-Content app.log -TotalCount 900",
        "gci -Recurse | ? { $_.Length -gt 5 } | sort Name | ft",
        "(Get-Content big.py) -join \"`n\"",
        "[IO.File]::ReadAllText('big.py')",
        "git ls-files | xargs cat",
        "sudo find / -name '*.conf' # then make",
        "ssh -p 22 shop 'cat /etc/app.conf'",
        "cargo build --help",
        "timeout 5 cat big.py",
        "find src -name '*.py' -exec cat {} +",
        "python3 -m json.tool big.json",
        "cat old.cs | iconv -f cp1252",
        "tar -tzf release.tgz",
        "unzip -l release.zip",
        "for f in *.py; do cat \"$f\"; done",
        "$f='a.py'; gc $f",
        "$lines=gc a.py; $lines[10..3000]",
        "gc (Join-Path . a.py)",
        "cat < a.py",
    ];
    let unsure = ["cat notes.txt", "cat $f", "python gen.py && cat out.py", "pip list"];
    let logs = [
        "cat logs/app.log",
        "type C:\\shop\\APP.LOG.1",
        "Get-Content big.py -Tail 600",
        "cat big.py | tail -n 600",
        "gc big.py | select -Last 600",
        "docker compose logs web",
        "ssh shop tail -f app.txt",
        "npm install && ls",
        "timeout 60 make",
        "cargo test diff",
        "pip install tree",
        "f=app.log; cat $f",
        "make | tee build.txt",
    ];
    let unknown =
        ["./job", "cat a.csv | python load.py", "1..900 | % { \"row $_\" }", "./job | sort | cat", "git push"];
    for (commands, intent) in [
        (&content[..], Intent::Content),
        (&unsure, Intent::ContentOrLog),
        (&logs, Intent::Log),
        (&unknown, Intent::Unknown),
    ] {
        commands.iter().for_each(|command| assert_eq!(Intent::of(command), intent, "{command}"));
    }
}

#[test]
fn a_file_comes_from_its_start_and_names_the_next_line() {
    let answer = succeeding("cat big.py").prints(&numbered(0..400, SOURCE));
    let next = answer.next_offset.unwrap();
    assert_eq!(answer.text, numbered(0..next as usize, SOURCE).trim_end());
    assert!((7900..=8000).contains(&answer.text.len()) && answer.omitted_lines == 400 - next);
    assert_eq!(succeeding("ls").prints(&numbered(0..600, "§")).next_offset, Some(500));
    assert_eq!(succeeding("ls").within(8000).prints(&numbered(0..600, "§")).next_offset, None);
}

#[test]
fn a_file_of_no_telling_name_is_judged_by_its_lines() {
    assert!(succeeding("cat notes.txt").prints(&numbered(0..2000, SOURCE)).next_offset.is_some());
    succeeding("cat notes.txt").prints(&numbered(0..2000, LOG)).has(&["request 1999"]);
    assert!(succeeding("cat times.csv").prints(&numbered(0..2000, LOG)).next_offset.is_some());
}

#[test]
fn a_diff_or_a_document_is_paged_whatever_printed_it() {
    let diff = "--- a\n+++ b\n@@ -1,900 +1,900 @@\n".to_owned() + &numbered(0..900, "-old §\n+new §");
    let json = "{\n".to_owned() + &numbered(0..900, "  \"error_§\": true,") + "}\n";
    assert!([&diff, &json].iter().all(|text| succeeding("./report").prints(text).next_offset.is_some()));
    assert!(failing("diff -u a b").prints(&diff).next_offset.is_some());
}

#[test]
fn a_failure_still_gives_its_cause() {
    let printed = numbered(0..2000, SOURCE) + "cat: b.py: No such file or directory\n";
    assert_eq!(failing("cat a.py b.py").prints(&printed).has(&["No such file"]).next_offset, None);
}

#[test]
fn a_first_line_over_the_budget_gives_its_start() {
    let answer = succeeding("cat big.json").prints(&"é".repeat(9000));
    assert!(answer.fits(8000).text.ends_with("é [offset 0 cut]") && answer.next_offset == Some(0));
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_page_and_the_lines_from_its_next_offset_are_the_whole(lines in vec("(é[a-z ]{0,30}x)?", 1..60), budget in 40..400usize) {
        let whole = lines.join("\n").trim_matches('\n').to_owned();
        let answer = succeeding("cat a.py").within(budget).prints(&whole);
        let rest = whole.split('\n').skip(answer.next_offset.map_or(usize::MAX, |next| next as usize));
        prop_assert!(answer.text.len() <= budget);
        prop_assert_eq!([answer.text.as_str()].into_iter().chain(rest).collect::<Vec<_>>().join("\n"), whole);
    }

    #[test]
    fn any_command_has_an_intent(command in "([|;(){}'\"#&= \n]|ssh|cat|git|é|-x){0,30}") {
        prop_assert_eq!(Intent::of(&command.to_uppercase()), Intent::of(&command));
    }
}
