//! The same things, as each shell says them.

use crate::platform::IS_WINDOWS;

pub struct Phrases {
    pub set_variable: &'static str,
    /// Prints `42`.
    pub show_variable: &'static str,
    /// Prints `it's`, a blank line and `  $x!`.
    pub print_block: &'static str,
    /// Prints `partial`, with no line end.
    pub print_partial_line: &'static str,
    /// Prints `row 1` to `row 200`.
    pub print_rows: &'static str,
    /// Prints marks that lack the nonce, and then `after`.
    pub print_false_marks: Option<&'static str>,
    /// Prints `é 日本`.
    pub print_unicode: Option<&'static str>,
    pub fail_with_3: &'static str,
    pub comment: &'static str,
    pub unfinished: &'static [&'static str],
    /// Shows `Name: `, and prints `hi ` and the answer.
    pub ask: &'static str,
    /// Prints `begun`, and then takes minutes.
    pub hang: &'static str,
    /// None of these may disturb the commands after it.
    pub changes: &'static [&'static str],
}

impl Phrases {
    pub fn of(shell: &str) -> &'static Self {
        match shell {
            "pwsh" | "powershell" => &POWERSHELL,
            "cmd" => &CMD,
            _ => &POSIX,
        }
    }
}

const POWERSHELL: Phrases = Phrases {
    set_variable: "$x = 41",
    show_variable: "$x + 1",
    print_block: "@'\nit's\n\n  $x!\n'@",
    print_partial_line: "Write-Host -NoNewline partial",
    print_rows: "1..200 | ForEach-Object { \"row $_\" }",
    print_false_marks: Some("$e, $b = [char] 27, [char] 7; \"$e]133;D;0$b$e]133;D;abcdefghijkm;0${b}after\""),
    print_unicode: Some("'é 日本'"),
    fail_with_3: if IS_WINDOWS { "cmd /c exit 3" } else { "sh -c 'exit 3'" },
    comment: "#",
    unfinished: &["echo 'open", "if (1) {"],
    ask: "$name = Read-Host Name; \"hi $name\"",
    hang: "'begun'; Start-Sleep 300; 'never'",
    changes: &["function prompt { throw 'broken' }", "function prompt { 'PS> ' }", "Set-StrictMode -Version Latest"],
};

const POSIX: Phrases = Phrases {
    set_variable: "x=41",
    show_variable: "echo $((x + 1))",
    print_block: "printf '%s\\n' \"it's\" '\n  $x!'",
    print_partial_line: "printf partial",
    print_rows: "n=0; while [ $n -lt 200 ]; do n=$((n + 1)); echo row $n; done",
    print_false_marks: Some(r"printf '\033]133;D;0\007\033]133;D;abcdefghijkm;0\007after\n'"),
    print_unicode: Some("echo 'é 日本'"),
    fail_with_3: "(exit 3)",
    comment: "#",
    unfinished: &["echo 'open", "if true; then", "cat <<EOF\nno end", "echo )", "}", "fi"],
    ask: "printf 'Name: '; read name; echo hi $name",
    hang: "echo begun; sleep 300 && echo never",
    changes: &[
        "PS1='new$ '; unset PROMPT_COMMAND PS0 precmd_functions preexec_functions",
        "set -euC",
        "unalias -a; true",
    ],
};

const CMD: Phrases = Phrases {
    set_variable: "set x=41",
    show_variable: "set /a y=x+1\necho %y%",
    print_block: "echo it's\necho.\necho   $x!",
    print_partial_line: "<nul set /p =partial\nexit /b 0",
    print_rows: "for /l %%n in (1,1,200) do echo row %%n",
    print_false_marks: None,
    print_unicode: None,
    fail_with_3: "cmd /c exit 3",
    comment: "rem",
    unfinished: &[],
    ask: "set /p \"name=Name: \"\necho hi %name%",
    hang: "echo begun\nping -n 300 127.0.0.1 >nul",
    changes: &["prompt $G"],
};
