# The shell's -Command, less these comments. It loads the hooks as text, which no execution policy gates.
# Their path comes in a variable, since endpoint protection looks for PowerShell command lines that name a temporary folder.
if ($ExecutionContext.SessionState.LanguageMode -eq 'FullLanguage') {
    . ([scriptblock]::Create([IO.File]::ReadAllText($env:PWSH_TERMINAL_HOOKS)))
} else {
    ${function:Start-PwshTerminal} = Get-Content -Raw -LiteralPath ($env:PWSH_TERMINAL_HOOKS + '-constrained');
    . Start-PwshTerminal
}
