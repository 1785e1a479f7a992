//! A new PowerShell compiles some of its hooks only when they are needed, which no command may notice.

use serde_json::{Value, json};

use crate::harness::*;

fn outcome(result: Value) -> Value {
    json!([result["state"], result["exit_code"], result["output"], result["warning"], result["notice"]])
}

#[test]
fn a_command_gives_the_same_result_first_as_later() {
    let commands = [
        "[pscustomobject]@{ Name = 'a'; Items = 1, (2, 3) }",
        "@{ Name = 'a' } | Format-List | Out-String",
        "& { 1; Write-Error 'wrong' }; 2",
        "throw [Exception]::new('outer', [Exception]::new('inner'))",
        "1 +",
        "Remove-Item function:*, alias:* -ErrorAction Ignore; 1",
        "No-SuchCommand; 1",
        &exiting(3),
        &format!("{}; 'later'", exiting(3)),
        "$remote = $plainTable = $lastTypeName = $editor = $deferredFunctions = 'mine'; 1; [version] '1.2'",
        "Set-PSDebug -Trace 1; [version] '1.2'; Set-PSDebug -Off",
        "$ExecutionContext.SessionState.LanguageMode = 'ConstrainedLanguage'; [version] '1.2'",
    ];
    for command in commands {
        let (mut first, mut later) = (Terminal::new(), Terminal::new());
        later.run("1");
        assert_eq!(outcome(first.run(command)), outcome(later.run(command)), "{command}");
        expect!(first.run("'next'"), "output": "next", "exit_code": 0);
    }
}
