# The start of the private module, in a session or a one-shot.

# The module would otherwise take these from the session.
Set-StrictMode -Off
$OFS = ' '
$ErrorActionPreference = 'Continue'
$ConfirmPreference = 'None'
$WhatIfPreference = $false

$ui = $Host.UI
$command = $null  # the command that is running
# Functions that a first command may not need, as text. Compiling them with the rest would delay its result by a tenth.
$deferredFunctions = $null

$isCall = { $args[0] -is [Management.Automation.Language.CommandAst] }

# Call this before any function of the scripts that mod.rs defers.
function Import-DeferredFunctions {
    if (-not $deferredFunctions) { return }
    $definitions = [scriptblock]::Create($deferredFunctions)
    $definitions.DebuggerHidden = $true
    . $definitions
    Hide-FromDebugger
    $script:deferredFunctions = $null
}

function New-Command($Text, $IsAi) {
    $parseErrors = $null
    $ast = [Management.Automation.Language.Parser]::ParseInput($Text, [ref] $null, [ref] $parseErrors)
    @{ Text = $Text; IsAi = $IsAi; Ast = $ast; ParseErrors = $parseErrors; MayCallPrompt = $Text -clike '*prompt*' }
}

function Get-ParseErrorText($Parsed) { 'ParserError: ' + [Management.Automation.ParseException]::new($Parsed['ParseErrors']).Message }

# Such as 'Cmdlet' or 'Application', with aliases resolved. Empty for an expression or an unknown name.
function Get-CommandType($Element) {
    $name = if ($Element -is [Management.Automation.Language.CommandAst]) { $Element.GetCommandName() }
    if (-not $name) { return '' }
    # Unlike GetCommand, this imports no module.
    foreach ($found in $ExecutionContext.InvokeCommand.GetCommands($name, 'All', $false)) {
        return "$(if ($found.ResolvedCommand) { $found.ResolvedCommand.CommandType } else { $found.CommandType })"
    }
    ''
}

# Keeps this module, which runs in the midst of commands, out of Set-PSDebug's trace and the debugger's steps.
function Hide-FromDebugger {
    $module = $ExecutionContext.SessionState.Module
    foreach ($function in $ExecutionContext.InvokeCommand.GetCommands('*', 'Function', $true)) {
        if ($function.ScriptBlock.Module -eq $module) { $function.ScriptBlock.DebuggerHidden = $true }
    }
}
