# The start of the private module, in a session or a one-shot.

# The module would otherwise take these from the session.
Set-StrictMode -Off
$OFS = ' '
$ErrorActionPreference = 'Continue'
$ConfirmPreference = 'None'
$WhatIfPreference = $false

$command = $null  # the command that is running

function New-Command($Text, $IsAi) {
    $parseErrors = $null
    $ast = [Management.Automation.Language.Parser]::ParseInput($Text, [ref] $null, [ref] $parseErrors)
    @{ Text = $Text; IsAi = $IsAi; Ast = $ast; ParseErrors = $parseErrors; MayCallPrompt = $Text -clike '*prompt*' }
}

function Get-ParseErrorText($Parsed) { 'ParserError: ' + [Management.Automation.ParseException]::new($Parsed['ParseErrors']).Message }

# Keeps this module, which runs in the midst of commands, out of Set-PSDebug's trace and the debugger's steps.
function Hide-FromDebugger {
    $module = $ExecutionContext.SessionState.Module
    foreach ($function in $ExecutionContext.InvokeCommand.GetCommands('*', 'Function', $true)) {
        if ($function.ScriptBlock.Module -eq $module) { $function.ScriptBlock.DebuggerHidden = $true }
    }
}
