//! What the AI gets for PowerShell's objects, compared with the values that the objects hold.

use std::fs;

use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};

use crate::harness::*;

/// Every line that a command printed, past the filter.
fn whole_output(t: &mut Terminal, result: &Value) -> String {
    let (mut text, mut offset) = (String::new(), json!(0));
    while !offset.is_null() {
        let page =
            t.call("get_command_output", json!({ "command_id": result["command_id"], "offset": offset, "raw": true }));
        text += &format!("{}\n", page["output"].as_str().unwrap());
        offset = page["next_offset"].clone();
    }
    text
}

#[track_caller]
fn assert_in_order<'a>(output: &str, values: impl IntoIterator<Item = &'a str>, command: &str) {
    let mut rest = output;
    for value in values {
        let at =
            rest.find(value).unwrap_or_else(|| panic!("{value:?} is missing or misplaced\n{command}\n{output:.3000}"));
        rest = &rest[at + value.len()..];
    }
}

fn narrow() -> Terminal {
    let mut t = Terminal::new();
    t.run("1");
    if cfg!(unix) {
        t.call("resize_terminal", json!({ "cols": 60, "rows": 24 }));
    }
    t
}

/// A value as PowerShell source, and the texts that must show for it.
fn random_value(random: &mut StdRng) -> (String, Vec<String>) {
    let word = format!("w{}", random.random_range(0..1_000_000));
    let text = match random.random_range(0..9) {
        0 => return ("$null".into(), Vec::new()),
        1 => return ("''".into(), Vec::new()),
        2 => random.random_range(0..10_u64.pow(15)).to_string(),
        3 => format!("{}.{}1", random.random_range(0..1000), random.random_range(0..100_000)),
        4 => {
            let items: Vec<String> = (0..random.random_range(2..30)).map(|index| format!("{word}i{index}")).collect();
            return (format!("'{}'", items.join("', '")), items);
        }
        5 => return (format!("\"{word}a`n{word}b\""), vec![format!("{word}a"), format!("{word}b")]),
        6 => return (format!("'{word} {{0}} é日本'"), vec![format!("{word} {{0}} é日本")]),
        _ => {
            let long = word.repeat(random.random_range(1..30));
            return (format!("'{long}'"), vec![long]);
        }
    };
    (text.clone(), vec![text])
}

/// Runs of objects of several shapes, and their values in order.
fn random_objects(random: &mut StdRng) -> (String, Vec<String>) {
    let (mut objects, mut values) = (Vec::new(), Vec::new());
    for _ in 0..random.random_range(1..5) {
        let (count, first) = ([1, 2, 3, 4, 5, 13][random.random_range(0..6)], random.random_range(0..3));
        let kind = ["[pscustomobject]", "[pscustomobject]", "[ordered]"][random.random_range(0..3)];
        for _ in 0..random.random_range(1..5) {
            let properties: Vec<String> = (first..first + count)
                .map(|index| {
                    let (source, shown) = random_value(random);
                    values.extend(shown);
                    format!("P{index} = {source}")
                })
                .collect();
            objects.push(format!("{kind}@{{ {} }}", properties.join("; ")));
        }
    }
    (objects.join("\n"), values)
}

#[test]
fn seeded_objects_of_many_shapes_show_every_value_in_order() {
    let mut t = narrow();
    for seed in 0..40 {
        let (objects, values) = random_objects(&mut StdRng::seed_from_u64(seed));
        let ending =
            ["", " | Format-Table", " | Format-List", " | Format-Table * -AutoSize", " | Out-Host"][seed as usize % 5];
        // `*` names a dictionary entry's value twice, which the order allows.
        let command = format!("& {{\n{objects}\n}}{ending}");
        let output = match seed % 13 {
            0 => t.call("run_command", json!({ "command": command }))["stdout"].as_str().unwrap().to_owned(),
            1 => {
                t.call("save_script", json!({ "name": "objects", "content": command }));
                let result = t.call("run_script", json!({ "name": "objects" }));
                whole_output(&mut t, &result)
            }
            _ => {
                let result = expect!(t.run(&command), "exit_code": 0, "warning": null);
                whole_output(&mut t, &result)
            }
        };
        assert_in_order(&output, values.iter().map(String::as_str), &command);
    }
}

#[test]
fn real_cmdlets_show_every_value_of_their_default_views() {
    let mut t = narrow();
    let long = format!("{}/{}.txt", "d".repeat(70), "f".repeat(70));
    t.file(&long, format!("needle {}\nhay\n", "x".repeat(300)));
    t.file("rows.csv", "Name,Note\nalpha,first of all\nbeta,\n");
    t.run(include_str!("objects/ground-truth.ps1"));
    let commands = [
        "Get-ChildItem -Recurse",
        "Get-Item .",
        "Get-ItemProperty rows.csv",
        "Get-FileHash d*/*",
        "Get-Location",
        "Resolve-Path d*/*",
        "Get-ChildItem env:",
        "Get-PSProvider",
        "Get-PSDrive -PSProvider Alias, Environment",
        "Get-Process -Id $PID | Select-Object Id, Path, StartTime",
        "Get-Command Get-ChildItem, Select-String",
        "Get-Alias g*",
        "Get-Module",
        "Get-Variable PSHOME, PID, ShellId",
        "Get-Date",
        "New-TimeSpan -Minutes 90",
        "New-Guid",
        "Get-Culture",
        "Get-UICulture",
        "Get-TimeZone",
        "Get-Host",
        "Get-History -Count 2",
        "Get-Verb",
        "Get-Runspace",
        "Get-TypeData System.IO.FileInfo",
        "Get-FormatData System.Guid",
        "Get-TraceSource Param*",
        "Get-PSReadLineKeyHandler",
        "Get-Item rows.csv | Get-Member",
        "Get-ChildItem -Recurse | Group-Object Extension",
        "1..9 | Measure-Object -Sum -Average -Maximum",
        "Measure-Command { 1 }",
        "Compare-Object (1..3) (2..5)",
        "Select-String needle d*/* -Context 1",
        "Import-Csv rows.csv",
        "ConvertFrom-Json '{\"a\": [1, 2, 3, 4, 5, 6], \"b\": {\"c\": true}}'",
        "ConvertFrom-StringData 'key = value'",
        "Select-Xml -Content '<a><b c=\"d\"/></a>' -XPath //b",
        "Format-Hex rows.csv",
        "Get-Content rows.csv",
        "$PSVersionTable",
        "[version] '1.2.3', [uri] 'https://example.org/a?b'",
    ];
    for command in commands {
        let result = expect!(t.run(&format!("Show-Recorded {{ {command} }}")), "exit_code": 0, "warning": null);
        let (output, truth) = (whole_output(&mut t, &result), fs::read_to_string(t.dir.join("truth")).unwrap());
        assert!(!truth.trim().is_empty(), "{command} gave nothing");
        assert_in_order(&output, truth.lines(), command);
    }
}

#[test]
fn tables_are_compact_and_each_shape_has_its_header() {
    let mut t = Terminal::new();
    let rows = "[pscustomobject]@{ Name = 'a'; Note = ''; Size = 1 }, [pscustomobject]@{ Name = 'a longer name'; Note = 'x'; Size = 0.00012 }";
    expect!(
        t.run(&format!("{rows}; [pscustomobject]@{{ Tool = 'saw' }}")),
        "output": "Name  Note  Size\n----  ----  ----\na     -     1\na longer name  x     0.00012\n\nTool\n----\nsaw"
    );
    expect!(t.run(&format!("{rows} | Format-Table Size, @{{ n = 'Half'; e = {{ $_.Size / 2 }}; f = 'N1' }} -HideTableHeaders")), "output": "1     0.5\n0.00012  0.0");
    for ending in ["", "| Format-Table", "| Format-List"] {
        assert_has(
            &t.run(&format!("[pscustomobject]@{{ Ports = 1..250 }} {ending}"))["output"],
            " 99, 100, ... 150 more}",
        );
    }
    let wide = "[pscustomobject]@{ A = 'a' * 300; B = 'last' } | Format-Table | Out-String";
    assert_has(&t.run(wide)["output"], &format!("{} last", "a".repeat(300)));
}

#[test]
fn a_later_row_keeps_a_property_that_its_type_adds() {
    let mut t = Terminal::new();
    t.run("Update-TypeData -TypeName Doubled -MemberType ScriptProperty -MemberName Twice -Value { $this.N * 2 }");
    let rows = "1..3 | % { [pscustomobject]@{ PSTypeName = 'Doubled'; N = $_ } }";
    expect!(t.run(rows), "output": "N  Twice\n-  -----\n1  2\n2  4\n3  6");
}

#[test]
fn a_control_character_in_a_value_erases_nothing() {
    let mut t = Terminal::new();
    let rows = "1..2 | % { [pscustomobject]@{ Name = \"ann`r\"; Id = $_ } }";
    expect!(t.run(rows), "output": "Name  Id\n----  --\nann`r  1\nann`r  2");
    expect!(t.run("[pscustomobject]@{ A = \"b`rc`r`nd\" } | Format-List"), "output": "A : b`rc\n  d");
    let erasing = "[pscustomobject]@{ A = \"a`bb\"; B = \"$([char] 27)[2Kc$([char] 27)[31md$([char] 27)[m\" }";
    assert_has(&t.run(erasing)["output"], "a`bb  `e[2Kcd");
    expect!(t.run("\"one`rtwo\" | Select-String two"), "output": "one`rtwo");
}

#[test]
fn nested_values_are_spelled_out_within_bounds() {
    let mut t = Terminal::new();
    let json = r#"'{"a":{"b":{"c":1}},"list":[{"k":[1,null,[2,3]]}]}' | ConvertFrom-Json"#;
    for format in ["", "| Format-List"] {
        let shown = t.run(&format!("{json} {format}"));
        assert_has(&shown["output"], "@{b=@{c=1}}");
        assert_has(&shown["output"], "{@{k={1, $null, {2, 3}}}}");
    }
    assert_has(&t.run("@{ a = @{ b = 1, 2 } }")["output"], "@{b={1, 2}}");
    assert_has(&t.run("@{ a = @{ b = 1..150 } }")["output"], "100, ... 50 more}}");
    assert_has(&t.run("$loop = @{}; $loop.me = $loop; $loop")["output"], "@{me=...}");
    for (value, shown) in [
        ("@(@('a b', 'c'), @('a', 'b c'))", "{{a b, c}, {a, b c}}"),
        ("@{ x = 1 }", "@{x=1}"),
        ("@{ s = [Collections.Generic.HashSet[string]] ('a b', 'c') }", "@{s={a b, c}}"),
        ("[Collections.Generic.HashSet[int]] (1..150)", "100, ... 50 more}"),
        ("[Linq.Enumerable]::Where([Linq.Enumerable]::Range(1, 2e9), [Func[int, bool]] { $true })", "100, ... more}"),
        (
            "@([Linq.Enumerable]::Where([int[]] (1, 2), [Func[int, bool]] { $true }), @('a b', 'c'))",
            "{{1, 2}, {a b, c}}",
        ),
        (
            "@{ all = [Linq.Enumerable]::Where([Linq.Enumerable]::Range(1, 2e9), [Func[int, bool]] { $true }) }",
            "100, ... more}}",
        ),
    ] {
        assert_has(&t.run(&format!("[pscustomobject]@{{ A = {value} }}"))["output"], shown);
    }
}

#[test]
fn a_format_command_lets_later_commands_stop_the_pipeline() {
    let mut t = Terminal::new();
    let rows = "1..50 | % { [pscustomobject]@{ A = $_ } }";
    expect!(t.run(&format!("{rows} | ft | Out-String -Stream | select -First 5")), "exit_code": 0, "warning": null);
    expect!(t.run(&format!("{rows} | fl | % {{ throw 'stop' }}; 'ran on'")), "exit_code": 1);
    expect!(t.run("Get-Item . | Format-Table -View absent"), "exit_code": 1);
}

#[test]
fn objects_show_at_once_before_whatever_follows() {
    let mut t = Terminal::new();
    let table = "[pscustomobject]@{ Step = 'first' }";
    for format in ["", "| Format-Table -AutoSize"] {
        for next in ["Write-Host second", "[Console]::WriteLine('second')", "throw 'second'", "Write-Error second"] {
            let command = format!("{table} {format}; {next}");
            assert_in_order(t.run(&command)["output"].as_str().unwrap(), ["first", "second"], &command);
        }
    }
    assert_has(&expect!(t.run(&format!("{table}; Read-Host Go")), "state": "AWAITING_INPUT")["output"], "first");
    t.call("send_input", json!({ "text": "" }));
    assert_has(&expect!(t.run(&format!("{table}; exit 3")), "exit_code": 3)["output"], "first");
    let one_shot = t.call("run_command", json!({ "command": format!("{table}; exit 3") }));
    assert_has(&expect!(one_shot, "exit_code": 3)["stdout"], "first");
}

#[test]
fn the_success_variable_is_as_in_any_console() {
    let mut t = Terminal::new();
    for failing in ["1/0", "Get-Item absent", "Get-Item absent, .", "no-such-command", &exiting(2)] {
        assert_has(&t.run(&format!("{failing}; \"<$?>\""))["output"], "<False>");
        expect!(t.run(failing), "success": false);
        expect!(t.run("$?; $?"), "output": "False\nTrue");
    }
    expect!(t.run("$Error.Clear(); Get-Item .; Get-Date | Format-List; $Error.Count"), "exit_code": 0);
    expect!(t.run("$Error.Count"), "output": "0");
}

#[test]
fn a_trace_shows_the_command_and_not_the_formatting() {
    let mut t = Terminal::new();
    t.run("Set-StrictMode -Version Latest; $ErrorActionPreference = 'Stop'; Set-PSDebug -Trace 1");
    let traced = expect!(t.run("Get-Location | Format-Table; Get-Location"), "exit_code": 0);
    assert_eq!(traced["output"].as_str().unwrap().matches("DEBUG:").count(), 2, "{traced}");
}

#[test]
fn the_persons_commands_and_a_users_own_out_default_are_left_alone() {
    let mut t = Terminal::new();
    t.run("[pscustomobject]@{ Name = 'alpha' }");
    let mut tab = t.tab();
    tab.press("\"<$((gcm Out-Default, Format-Table, Write-Progress).CommandType) $FormatEnumerationLimit $ProgressPreference>\"\r");
    tab.sees("<Cmdlet Cmdlet Cmdlet 4 Continue>");
    tab.press("function Out-Default { process { Write-Host \"mine: $_\" } }\r");
    tab.hears("commands", |news| {
        news["commands"][0]["running"] == false && news["commands"][0]["command"].to_string().contains("mine")
    });
    expect!(t.run("7"), "output": "mine: 7");
}

#[cfg(unix)]
#[test]
fn programs_keep_their_terminal_and_a_progress_bar_erases_nothing() {
    let mut t = Terminal::new();
    expect!(t.run("Get-Location; sh -c 'test -t 0 && test -t 1 && test -t 2'"), "exit_code": 0);
    for preference in ["", "$ProgressPreference = 'Continue';"] {
        let steps =
            "1..3 | % { Write-Progress Copy -PercentComplete ($_ * 20); Start-Sleep -m 250; sh -c \"echo failed-$_\" }";
        expect!(t.run(&format!("{preference} {steps}")), "output": "failed-1\nfailed-2\nfailed-3");
    }
}
