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
