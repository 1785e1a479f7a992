# The hooks under constrained language, which allows cmdlets and reading properties, but no .NET calls and no private module.
# So its functions are global, with a prefix, and its state is in $PwshTerminal. Given $settings. It is ASCII and fits 5.1.

$env:PWSH_TERMINAL_NOTICE = 'PowerShell runs in constrained language mode: .NET calls fail, the tab has no PSReadLine, ' +
    'tables may cut values short (use Format-List or ConvertTo-Json), results have no warning, ' +
    'and on Windows what a program prints into a pipeline is read in the system''s code page, not as UTF-8.'
# Undoes what the profile did to the variables that this shell was given.
if ($settings.KeepsEnvironment) {
    foreach ($pair in (Get-Content -LiteralPath "$($settings.Folder)/environment" -Raw -Encoding UTF8) -split "`0") {
        $name, $value = $pair -split '(?<=.)=', 2
        if ($name) { Set-Item -LiteralPath "env:$name" -Value $value }
    }
}
foreach ($name in $settings.Pagers) { Set-Item "env:$name" cat }

New-Variable PwshTerminal -Scope Global -Option Constant -Value @{
    Folder = $settings.Folder
    Nonce = $settings.Nonce
    IsFenced = $settings.IsFenced
    # The longest wait for the server to see a fence, so that a server that has gone does not stop the shell.
    MaxFenceSeconds = 5
    NoteCount = 0
    LastSucceeded = $true
    # The command between its start mark and its end mark. The end of this first one reports the directory and the notice.
    Command = @{ KnownCode = 0 }
}

function global:Write-PwshTerminalText([string] $Text) {
    Microsoft.PowerShell.Utility\Write-Host -NoNewline -InformationAction Continue $Text
}

function global:Send-PwshTerminalMark([string] $Kind, [string] $Fields, [string] $Note) {
    $state = $global:PwshTerminal
    if ($Note) {
        $state.NoteCount++
        Set-Content -LiteralPath "$($state.Folder)/n$($state.NoteCount)" -Value $Note -Encoding UTF8 -NoNewline -ErrorAction Ignore
        $Fields += ";n$($state.NoteCount)"
    }
    if ($state.IsFenced -and $Kind -in 'C', 'D') { Wait-PwshTerminalFence -OnOwnRow:($Kind -eq 'D') }
    # The old Windows console holds a mark until it next paints, and showing the cursor makes it paint.
    $paint = if ($state.IsFenced) { "$([char] 27)[?25h" }
    Write-PwshTerminalText "$([char] 27)]133;$Kind;$($state.Nonce)$(if ($Fields) { ";$Fields" })$([char] 27)\$paint"
}

# The old Windows console lets a mark overtake text. So print a fence, wait until the server has seen it, and erase it.
function global:Wait-PwshTerminalFence([switch] $OnOwnRow) {
    $state = $global:PwshTerminal
    $file = "$($state.Folder)/fence"
    Set-Content -LiteralPath $file -Value '' -ErrorAction Ignore
    Write-PwshTerminalText "$(if ($OnOwnRow) { "`r`n" })~$($state.Nonce)~"
    $deadline = [datetime]::UtcNow.AddSeconds($state.MaxFenceSeconds)
    while ((Test-Path -LiteralPath $file) -and [datetime]::UtcNow -lt $deadline) { Start-Sleep -Milliseconds 1 }
    Write-PwshTerminalText "`r$([char] 27)[K$(if ($OnOwnRow) { "$([char] 27)[A" })"
}

# The AI's command, unless there is none or the server has withdrawn it: whoever creates `claim` first decides.
function global:Receive-PwshTerminalRequest {
    $folder = $global:PwshTerminal.Folder
    if (Test-Path -LiteralPath "$folder/claim") { return }
    if (-not (New-Item -Path "$folder/claim" -ErrorAction Ignore)) { return }
    Get-Content -LiteralPath "$folder/request" -Raw -Encoding UTF8
}

# The parser is out of reach, so this parses the text by making a function of it.
function global:New-PwshTerminalCommand([string] $Text, [long] $HistoryId) {
    $parseError = try { Set-Item function:local:Parsed -Value $Text -ErrorAction Stop } catch { $_.Exception }
    $body = if (-not $parseError) { $function:Parsed.Ast.EndBlock }
    $lastStatement = if ($body.Statements.Count) { $body.Statements[-1].Extent }
    @{
        Text = $Text; HistoryId = $HistoryId; ParseError = $parseError; LastStatement = $lastStatement
        KnownCode = if ($parseError) { 1 } elseif ($body -and -not $lastStatement) { 0 }
    }
}

function global:Start-PwshTerminalCommand([hashtable] $Command, [string] $Author, [string] $Note) {
    # Box $LASTEXITCODE in a PSObject: if it is still boxed after the command, the command did not set it.
    if ($global:LASTEXITCODE) { $global:LASTEXITCODE = [psobject] $global:LASTEXITCODE }
    $Command.PreviousError = if ($global:Error.Count) { $global:Error[0] }
    $global:PwshTerminal.Command = $Command
    Send-PwshTerminalMark C $Author $Note
}

function global:Complete-PwshTerminalCommand([hashtable] $Command, [bool] $Succeeded) {
    $code = if ($null -ne $Command.KnownCode) { $Command.KnownCode } elseif ($Succeeded) { 0 } else {
        switch ([string] (Get-History -Count 1).ExecutionStatus) {
            Stopped { 130 }
            Failed { 1 }
            default { Get-PwshTerminalFailureCode $Command }
        }
    }
    $global:PwshTerminal.LastSucceeded = $Succeeded
    $pairs = foreach ($pair in Get-ChildItem env:) { "$($pair.Name)=$($pair.Value)" }
    Send-PwshTerminalMark D $code ("$((Get-Location -PSProvider FileSystem).ProviderPath)`0" + ($pairs -join "`0"))
    $global:PwshTerminal.Command = $null
}

# The command ran to its end with $? false: was that a program, whose code counts, or PowerShell, which gives 1?
function global:Get-PwshTerminalFailureCode([hashtable] $Command) {
    $programCode = if ($global:LASTEXITCODE -isnot [psobject]) { $global:LASTEXITCODE -as [int] }
    $newError = if ($global:Error.Count -and $global:Error[0] -ne $Command.PreviousError) { $global:Error[0] }
    # A definition leaves $? as the command before did. A real failure leaves a trace, unless its error is ignored.
    $mayIgnore = "$($Command.Text) $global:ErrorActionPreference" -match '\bIgnore\b'
    if (-not ($global:PwshTerminal.LastSucceeded -or $programCode -or $newError -or $mayIgnore)) { return 0 }

    $origin, $last = $newError.InvocationInfo, $Command.LastStatement
    $linesAfter = $origin.ScriptLineNumber - $last.StartLineNumber
    $isInLast = $origin -and -not $origin.ScriptName -and
        ($linesAfter -gt 0 -or ($linesAfter -eq 0 -and $origin.OffsetInLine -ge $last.StartColumnNumber))
    # 5.1 turns a program's redirected stderr into errors, which clear $? even if the program succeeded.
    if ($isInLast -and $newError.FullyQualifiedErrorId -match '^(NativeCommandError|ProgramExitedWithNonZeroCode)') { return [int] $programCode }
    if ($programCode -and -not $isInLast) { $programCode } else { 1 }
}

# Stands in for `prompt`: ends the running command, then shows the user's own prompt.
function global:Show-PwshTerminalPrompt {
    $succeeded = $?
    Set-StrictMode -Off
    $WhatIfPreference, $ConfirmPreference, $ProgressPreference = $false, 'None', 'SilentlyContinue'
    $running = $global:PwshTerminal.Command
    # The host runs the bare word. The running command could too, and then has its own history id.
    $isCommands = $running -and $MyInvocation.HistoryId -eq $running.HistoryId -and $null -eq $running.KnownCode
    if ($MyInvocation.Line -ceq 'prompt' -and -not $isCommands -and -not $NestedPromptLevel) {
        if ($running) { Complete-PwshTerminalCommand $running $succeeded }
        # The host looks for a function of this name before it calls the alias.
        if (-not $function:global:PSConsoleHostReadLine) { function global:PSConsoleHostReadLine { } }
        Send-PwshTerminalMark A
    }
    & $function:global:prompt
}

# Stands in for `PSConsoleHostReadLine`: gives the host the person's line or the AI's command, and marks its start.
function global:Read-PwshTerminalCommand {
    $succeeded = $?
    Set-StrictMode -Off
    $WhatIfPreference, $ConfirmPreference, $ProgressPreference = $false, 'None', 'SilentlyContinue'
    $running = $global:PwshTerminal.Command
    # A nested prompt, and the rest of an incomplete statement, belong to the running command.
    if ($NestedPromptLevel -or $running.IsIncomplete) { return Microsoft.PowerShell.Utility\Read-Host }
    # Ctrl+C can stop the prompt before it marks the end.
    if ($running) { Complete-PwshTerminalCommand $running $succeeded }

    $line = Read-PwshTerminalLine
    $request = Receive-PwshTerminalRequest
    if ($request) { return Start-PwshTerminalRequest (New-PwshTerminalCommand $request $MyInvocation.HistoryId) $line }
    if ($line -match '\S') {
        $next = New-PwshTerminalCommand $line $MyInvocation.HistoryId
        if ($next.ParseError.Errors.IncompleteInput -contains $true) { $next.IsIncomplete, $next.KnownCode = $true, $null }
        Start-PwshTerminalCommand $next p $line
    }
    "$line"
}

# What the AI typed for a program that never read it must not run at the prompt, so such a line is read and dropped.
function global:Read-PwshTerminalLine {
    $typed = "$($global:PwshTerminal.Folder)/typed"
    $isLeftOver = (Test-Path -LiteralPath $typed) -and $Host.UI.RawUI.KeyAvailable
    if (-not $isLeftOver) { Remove-Item -LiteralPath $typed -ErrorAction Ignore }
    Send-PwshTerminalMark B e
    $line = Microsoft.PowerShell.Utility\Read-Host
    if ($isLeftOver) { '' } else { $line }
}

# Shows and starts the AI's command, and gives the text for the host to run. $Draft is what the person had typed.
function global:Start-PwshTerminalRequest([hashtable] $Command, [string] $Draft) {
    Write-PwshTerminalText (($Command.Text -replace '[\x00-\x08\x0b-\x1f\x7f-\x9f]' -replace "`n", "`r`n") + "`r`n")
    Start-PwshTerminalCommand $Command a $Draft
    if (-not $Command.ParseError) { return $Command.Text }
    Write-PwshTerminalText "ParserError: $($Command.ParseError.Message -replace "`r?`n", "`r`n")`r`n"
    ''
}

# No terminal mode shows that Read-Host hides its input, and only Linux shows that it waits.
function global:Read-Host {
    [CmdletBinding()]
    param([Parameter(Position = 0, ValueFromRemainingArguments = $true)] $Prompt, [switch] $AsSecureString, [switch] $MaskInput)
    Send-PwshTerminalMark I $(if ($AsSecureString -or $MaskInput) { 'h' } else { 'v' })
    try { Microsoft.PowerShell.Utility\Read-Host @PSBoundParameters } finally { Send-PwshTerminalMark I x }
}

# The server has put each script that this shell may run in a side file, beside one that holds its name.
function global:Get-SavedScript([string] $Name) {
    foreach ($file in Get-ChildItem -LiteralPath $global:PwshTerminal.Folder -Filter script-*.name) {
        if ((Get-Content -LiteralPath $file.FullName -Raw -Encoding UTF8) -ceq $Name) { return $file.FullName -replace 'name$', 'ps1' }
    }
    throw "the script $Name is not loaded in this shell; choose it in the page's Scripts panel"
}

# An alias outranks a function, so these two stay in front of whatever the user defines later.
Set-Alias prompt Show-PwshTerminalPrompt -Scope Global -Option ReadOnly
Set-Alias PSConsoleHostReadLine Read-PwshTerminalCommand -Scope Global -Option ReadOnly
