# The hooks under constrained language, which allows cmdlets and reading properties, but no .NET calls.
# Given $dir, $nonce, $fenced and $pagers. It is ASCII and fits 5.1.
$env:PWSH_TERMINAL_NOTICE = 'PowerShell runs in constrained language mode: .NET calls fail, the tab has no PSReadLine, ' +
    'and on Windows what a program prints into a pipeline is read in the system''s code page, not as UTF-8.'
New-Variable PwshTerminal -Scope Global -Option Constant -Value @{
    Dir = $dir; Nonce = $nonce; Fenced = $fenced; Notes = 0; Running = $true; KnownCode = 0
}
foreach ($name in $pagers) { Set-Item "env:$name" cat }

function global:Write-PwshTerminalMark([string] $Kind, [string] $Fields, [string] $Note) {
    $state = $global:PwshTerminal
    if ($Note) {
        $state.Notes++
        Set-Content -LiteralPath "$($state.Dir)/n$($state.Notes)" -Value $Note -Encoding UTF8 -NoNewline -ErrorAction Ignore
        $Fields += ";n$($state.Notes)"
    }
    # A console that paints frames lets a mark overtake text, so wait until the server has seen text that stands here.
    if ($state.Fenced -and $Kind -in 'C', 'D') {
        Set-Content -LiteralPath "$($state.Dir)/fence" -Value '' -ErrorAction Ignore
        Write-PwshTerminalText "$(if ($Kind -eq 'D') { "`r`n" })~$($state.Nonce)~"
        $until = [datetime]::UtcNow.AddSeconds(5)
        while ((Test-Path -LiteralPath "$($state.Dir)/fence") -and [datetime]::UtcNow -lt $until) { Start-Sleep -Milliseconds 1 }
        Write-PwshTerminalText "`r$([char]27)[K$(if ($Kind -eq 'D') { "$([char]27)[A" })"
    }
    Write-PwshTerminalText "$([char]27)]133;$Kind;$($state.Nonce);$Fields$([char]27)\"
}

function global:Write-PwshTerminalText([string] $Text) {
    Microsoft.PowerShell.Utility\Write-Host -NoNewline -InformationAction Continue $Text
}

function global:Close-PwshTerminalCommand([bool] $Succeeded) {
    $state = $global:PwshTerminal
    $program = if ($global:LASTEXITCODE -isnot [psobject]) { $global:LASTEXITCODE -as [int] }
    $failure = if ($global:Error.Count -and $global:Error[0] -ne $state.OldFailure) { $global:Error[0] }
    # Where a program and a cmdlet both failed, the error counts only if it stands in the last statement.
    $place = if ($failure.FullyQualifiedErrorId -notmatch '^(NativeCommandError|ProgramExitedWithNonZeroCode)') { $failure.InvocationInfo }
    $lines = $place.ScriptLineNumber - $state.Last.StartLineNumber
    $isLast = $place -and -not $place.ScriptName -and
        ($lines -gt 0 -or ($lines -eq 0 -and $place.OffsetInLine -ge $state.Last.StartColumnNumber))
    # A definition leaves $? as it was. Only an ignored error fails without a trace.
    $isStale = $state.FailedBefore -and -not ($program -or $failure) -and
        "$($state.Text) $global:ErrorActionPreference" -notmatch '\bIgnore\b'
    $state.FailedBefore = -not $Succeeded
    $code = if ($null -ne $state.KnownCode) { $state.KnownCode } elseif ($Succeeded) { 0 } else {
        switch ([string] (Get-History -Count 1).ExecutionStatus) {
            Stopped { 130 }
            Failed { 1 }
            default { if ($isStale) { 0 } elseif ($program -and -not $isLast) { $program } else { 1 } }
        }
    }
    $pairs = foreach ($pair in Get-ChildItem env:) { "$($pair.Name)=$($pair.Value)" }
    Write-PwshTerminalMark D $code ("$((Get-Location -PSProvider FileSystem).ProviderPath)`0" + ($pairs -join "`0"))
    $state.Running = $false
}

# Parses the text by making a function of it, and gives the fault if there is one.
function global:Open-PwshTerminalCommand([string] $Text, [string] $Fields, [string] $Note) {
    $state = $global:PwshTerminal
    $fault = try { Set-Item function:local:Parsed -Value $Text -ErrorAction Stop } catch { $_.Exception }
    $body = if (-not $fault) { $function:Parsed.Ast.EndBlock }
    $state.Last = if ($body.Statements.Count) { $body.Statements[-1].Extent }
    $state.KnownCode = if ($body -and -not $state.Last) { 0 }
    # A wrapped number reads the same, and shows later whether this command set the variable.
    if ($global:LASTEXITCODE) { $global:LASTEXITCODE = [psobject] $global:LASTEXITCODE }
    $state.OldFailure = if ($global:Error.Count) { $global:Error[0] }
    $state.Text, $state.Running = $Text, $true
    Write-PwshTerminalMark C $Fields $Note
    $fault
}

function global:Show-PwshTerminalPrompt {
    $succeeded = $?
    Set-StrictMode -Off
    $WhatIfPreference, $ConfirmPreference, $ProgressPreference = $false, 'None', 'SilentlyContinue'
    $state = $global:PwshTerminal
    # The host runs the bare word, as the running command could too.
    $isCommands = $state.Running -and $MyInvocation.HistoryId -eq $state.HistoryId -and $null -eq $state.KnownCode
    if ($MyInvocation.Line -ceq 'prompt' -and -not $isCommands -and -not $NestedPromptLevel) {
        if ($state.Running) { Close-PwshTerminalCommand $succeeded }
        # The host looks for a function of this name before it calls the alias.
        if (-not $function:global:PSConsoleHostReadLine) { function global:PSConsoleHostReadLine { } }
    }
    & $function:global:prompt
}

function global:Read-PwshTerminalCommand {
    $succeeded = $?
    Set-StrictMode -Off
    $WhatIfPreference, $ConfirmPreference, $ProgressPreference = $false, 'None', 'SilentlyContinue'
    $state = $global:PwshTerminal
    if ($NestedPromptLevel -or ($state.Running -and $state.Unfinished)) { return Microsoft.PowerShell.Utility\Read-Host }
    # Ctrl+C can stop the prompt before it marks the end.
    if ($state.Running) { Close-PwshTerminalCommand $succeeded }

    # What the AI typed for a program that never read it must not run at the prompt.
    $isLeftOver = (Test-Path -LiteralPath "$($state.Dir)/typed") -and $Host.UI.RawUI.KeyAvailable
    if (-not $isLeftOver) { Remove-Item -LiteralPath "$($state.Dir)/typed" -ErrorAction Ignore }
    Write-PwshTerminalMark B e
    $line = Microsoft.PowerShell.Utility\Read-Host
    if ($isLeftOver) { return '' }

    $state.Unfinished, $state.HistoryId = $false, $MyInvocation.HistoryId
    $request = if (-not (Test-Path -LiteralPath "$($state.Dir)/claim") -and (New-Item "$($state.Dir)/claim" -ItemType File -ErrorAction Ignore)) {
        Get-Content -LiteralPath "$($state.Dir)/request" -Raw -Encoding UTF8 -ErrorAction Ignore
    }
    if (-not $request) {
        if ($line -match '\S') {
            $fault = Open-PwshTerminalCommand $line p $line
            $state.Unfinished = $fault.Errors.IncompleteInput -contains $true
            if ($fault -and -not $state.Unfinished) { $state.KnownCode = 1 }
        }
        return "$line"
    }
    Write-PwshTerminalText (($request -replace '[\x00-\x08\x0b-\x1f\x7f-\x9f]' -replace "`n", "`r`n") + "`r`n")
    $fault = Open-PwshTerminalCommand $request a $line
    if (-not $fault) { return "$request" }
    $state.KnownCode = 1
    Write-PwshTerminalText "ParserError: $($fault.Message -replace "`r?`n", "`r`n")`r`n"
    ''
}

# No terminal mode shows that Read-Host hides its input, and only Linux shows that it waits.
function global:Read-Host {
    [CmdletBinding()]
    param([Parameter(Position = 0, ValueFromRemainingArguments = $true)] $Prompt, [switch] $AsSecureString, [switch] $MaskInput)
    Write-PwshTerminalMark I $(if ($AsSecureString -or $MaskInput) { 'h' } else { 'v' })
    try { Microsoft.PowerShell.Utility\Read-Host @PSBoundParameters } finally { Write-PwshTerminalMark I x }
}

function global:Get-SavedScript([string] $Name) {
    foreach ($file in Get-ChildItem -LiteralPath $global:PwshTerminal.Dir -Filter 'script-*.name') {
        if ((Get-Content -LiteralPath $file.FullName -Raw -Encoding UTF8) -ceq $Name) { $file.FullName -replace 'name$', 'ps1' }
    }
}

# An alias outranks a function, so these two stay in front of whatever the user defines later.
Set-Alias prompt Show-PwshTerminalPrompt -Scope Global -Option ReadOnly
Set-Alias PSConsoleHostReadLine Read-PwshTerminalCommand -Scope Global -Option ReadOnly
