use super::{failing, fixture, numbered, succeeding};
use crate::filter::window::MAX_END_LINES;

/// Written after Windows PowerShell's layout, which cannot be recorded elsewhere.
const RECORD_5_1: &str = "\
Get-Item : Cannot find path 'C:\\shop\\orders.csv' because it does not exist.
At C:\\shop\\job.ps1:1 char:1
+ Get-Item orders.csv
+ ~~~~~~~~~~~~~~~~~~~
    + CategoryInfo          : ObjectNotFound: (C:\\shop\\orders.csv:String) [Get-Item], ItemNotFoundException
    + FullyQualifiedErrorId : PathNotFound,Microsoft.PowerShell.Commands.GetItemCommand
";
const GERMAN_RECORD_5_1: &str = "\
bestellen : Die Benennung \"bestellen\" wurde nicht als Name eines Cmdlet, einer Funktion, einer Skriptdatei oder eines
ausführbaren Programms erkannt. Überprüfen Sie die Schreibweise des Namens, oder ob der Pfad korrekt ist (sofern
enthalten), und wiederholen Sie den Vorgang.
In Zeile:1 Zeichen:1
+ bestellen
+ ~~~~~~~~~
    + CategoryInfo          : ObjectNotFound: (bestellen:String) [], CommandNotFoundException
    + FullyQualifiedErrorId : CommandNotFoundException
";

/// As a program prints it when it writes to a pipe.
fn colourless(text: &str) -> String {
    regex::Regex::new("\x1b(\\[[0-9;]*m|\\[\\?1h|=)").unwrap().replace_all(text, "").into_owned()
}

/// `error` must get through `noise` on both sides, whether the command fails or not, and however far off the end is.
#[track_caller]
fn survives(error: &str, noise: &str, wanted: &[&str]) {
    for later in [0, MAX_END_LINES] {
        let printed =
            [numbered(0..300, noise), error.into(), numbered(300..600, noise), numbered(0..later, "§")].concat();
        failing("./build").within(4000).prints(&printed).has(wanted);
        succeeding("./build").prints(&printed).has(wanted);
    }
}

#[track_caller]
fn survives_with_or_without_colour(name: &str, noise: &str, wanted: &[&str]) {
    survives(&fixture(name), noise, wanted);
    survives(&colourless(&fixture(name)), noise, wanted);
}

#[test]
fn a_gcc_error_survives_hundreds_of_warnings() {
    let warning = "cart.c: In function ‘f§’:\ncart.c:§:20: warning: unused variable ‘error§’ [-Wunused-variable]\n  \
        § | void f§(void) { int error§; }\n      |                    ^~~~~~";
    survives_with_or_without_colour("gcc", warning, &["cart.c:2:22: error: ‘missing_name’", "return missing_name;"]);
}

#[test]
fn a_rustc_error_survives_hundreds_of_warnings() {
    let warning =
        "warning: function `f§` is never used\n --> cart.rs:§:4\n  |\n§ | fn f§() -> Result<(), Error> {}\n  |    ^^\n";
    survives_with_or_without_colour("rustc", warning, &["error[E0308]", "cart.rs:2:29", "expected `u8`, found `&str`"]);
}

#[test]
fn msbuild_and_tsc_errors_survive_hundreds_of_warnings() {
    let warning =
        "C:\\shop\\Part§.cs(§,5): warning CS8618: Non-nullable field 'error' must not be null [C:\\shop\\Shop.csproj]";
    survives_with_or_without_colour("msbuild", warning, &["Cart.cs(2,19): error CS0103"]);
    survives_with_or_without_colour(
        "tsc",
        "src/part§.ts\n  §:1  warning  Unexpected any\n",
        &["cart.ts:1:7 - error TS2322"],
    );
}

#[test]
fn one_error_is_not_crowded_out_by_hundreds_of_another() {
    let common = "src/part§.ts(§,7): error TS7006: Parameter 'x' implicitly has an 'any' type.";
    survives(&colourless(&fixture("tsc")), common, &["error TS2322", "error TS7006", " lines like this in all]"]);
}

#[test]
fn stack_traces_stay_whole() {
    let noise = "processed item § of the nightly import with 0 errors";
    for name in ["python", "java", "dotnet-trace"] {
        survives(&fixture(name), noise, &[colourless(&fixture(name)).replace('\r', "").trim_end()]);
    }
}

#[test]
fn powershell_error_records_stay_whole() {
    let noise = "Copying C:\\shop\\orders\\2026\\order-§.csv to the archive";
    let wanted = ["job.ps1:1\nLine |\n   1 |  Get-Item orders.csv", "Cannot find path", "divide by zero", "bad row 7"];
    survives_with_or_without_colour("pwsh", noise, &wanted);
    for record in [RECORD_5_1, GERMAN_RECORD_5_1] {
        survives(record, noise, &[record]);
        survives(&format!("\x1b[91m{record}\x1b[m"), noise, &[record]);
    }
}

#[test]
fn errors_in_other_languages_stand_out_by_colour_or_shape() {
    let warning =
        "C:\\shop\\Teil§.cs(§,5): warning CS0168: Die Variable \"x§\" ist deklariert, wird aber nie verwendet.";
    survives_with_or_without_colour("msbuild-german", warning, &["Der Name \"missingName\" ist im aktuellen Kontext"]);
    survives(
        "\x1b[31m接続が拒否されました\x1b[m\n",
        "注文 § を処理しました。次の注文に進みます",
        &["接続が拒否されました"],
    );
    let warning = "wagen.c:§:20: Warnung: Variable »x§« wird nicht verwendet [-Wunused-variable]";
    survives("wagen.c:2:22: Fehler: »summe« nicht deklariert\n", warning, &["»summe« nicht deklariert"]);
}

#[test]
fn an_install_keeps_its_error_or_its_outcome() {
    let pip = "Collecting part§\n  Downloading part§-1.0-py3-none-any.whl (12 kB)";
    survives_with_or_without_colour("pip", pip, &["No matching distribution found for shop-tax==9"]);
    let npm = "npm warn deprecated part§@1.0.0: This module is not supported, and leaks memory";
    survives_with_or_without_colour("npm", npm, &["Cannot find module 'shop-tax'", "npm error code 1"]);
    let installed = numbered(0..50, pip) + "Successfully installed part0-1.0\n";
    succeeding("pip install -r requirements.txt").prints(&installed).has(&["Successfully installed"]).fits(1200);
}

#[test]
fn a_count_of_errors_stands_out_from_counts_of_none() {
    survives("batch 300 ended with 3 errors\n", "batch § ended with 0 errors", &["with 3 errors"]);
}

#[test]
fn the_owners_patterns_are_plain_text_in_any_case() {
    for (pattern, last) in [("kaputt (", 9000), ("KAPUTT (", 40_000), ("e 4321 ", 40_000)] {
        let printed = numbered(0..last, "zeile § KAPUT (x)").replace(" 4321 KAPUT", " 4321 KAPUTT");
        let command =
            succeeding("./job").with(|settings| settings.error_patterns = vec![String::new(), pattern.into()]);
        command.prints(&printed).has(&["zeile 4321 KAPUTT (x)"]);
    }
}

#[test]
fn a_line_that_is_like_no_other_stands_out() {
    let printed = numbered(0..900, "rivi §").replace("rivi 432\n", "levy on täynnä\n");
    succeeding("./job").prints(&printed).has(&["levy on täynnä"]).fits(500);
}

#[test]
fn an_error_in_the_middle_of_a_flood_survives() {
    let noise = "processed item § with 0 errors";
    let printed = numbered(0..20_000, noise) + &fixture("python") + &numbered(20_000..40_000, noise);
    let wanted = ["KeyError: 'customer_id'", "job.py\", line 4", "item 39999"];
    succeeding("python job.py").prints(&printed).has(&wanted).fits(2500);
}

#[test]
fn an_owner_can_turn_the_search_for_errors_off() {
    let printed = numbered(0..600, "step §") + &fixture("python") + &numbered(600..1200, "step §");
    let answer = failing("./job").with(|settings| settings.auto_send_errors = false).prints(&printed);
    answer.has(&["step 9\n[offset 10-1193 hidden]\nstep 1180"]);
}
