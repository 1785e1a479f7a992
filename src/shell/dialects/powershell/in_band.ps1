# The transport through the terminal itself, for a shell that may be on another machine. It has the functions of side_files.ps1.

# Encoded, this many bytes keep a mark under the 256 characters that the old Windows console passes whole.
$pieceBytes = 150
# The server shows this much of a command on the old Windows console.
$headingLength = 60
# Commands that ask nothing, or say so themselves as Read-Host does.
$silentCommand = '^((Get|Write|Wait|Test|Select|Where|ForEach|Sort|Group|Measure|Format|Convert(To|From))-(?!Credential)|Start-Sleep$|Read-Host$)'

$reportedLocation = $null
$scriptFile = $null

# Runs once the hooks have loaded.
function Initialize-Transport {
    if (-not $settings['IsRemote']) { Clear-EditorHistory $settings['ProbeWord'] }
    Clear-OwnHistory
    if ($settings['IsFenced']) { $console.Write("$escape[H$escape[2J"); Wait-Fence }
    $shell = if ($PSEdition -eq 'Desktop') { 'powershell' } else { 'pwsh' }
    Send-Mark H "$shell;$([Environment]::UserName);$([Net.Dns]::GetHostName())"
    Send-WorkingState
}

function Clear-OwnHistory { Microsoft.PowerShell.Core\Clear-History -CommandLine "*$($settings['ProbeWord'])*" -ErrorAction Ignore }

# With no editor, $Line is what was entered, and the server's key stands at its end.
function Receive-Request($Line) {
    $text = if ($null -eq $Line -or $Line[-1] -eq $wakeSign) { Read-TypedRequest $nonce }
    if ($null -ne $text) { New-Command $text $true }
}

# The server types drafts as plain keys.
function Receive-Draft { }

# The server hides what it typed, and shows the command itself. The old Windows console has the hidden text on its own
# screen, so there both sides start from a clear one.
function Show-Request($Next) {
    if (-not $settings['IsFenced']) { return }
    $heading = ($Next['Text'] -split "`n")[0] -replace '\p{Cc}' -replace "(?<=\A.{$headingLength}).+"
    $console.Write("$escape[H$escape[2J$heading`r`n")
}

# The server cannot see what reads the terminal here. Where nothing can, it need not take a pause for a question.
function Send-Reader($Started) {
    if ($Started['Text'] -match 'Read(Line|Key)|PromptFor|Nested') { return }
    foreach ($call in $Started['Ast'].FindAll($isCall, $true)) {
        $name = "$($call.GetCommandName())"
        $target = if ($name -match '\A[\w%?-]+\z') { $ExecutionContext.SessionState.PSVariable.GetValue("alias:$name") }
        if ($(if ($target) { $target } else { $name }) -notmatch $silentCommand) { return }
    }
    Send-Mark P n
}

function Send-Bytes([byte[]] $Bytes) {
    for ($offset = 0; $offset -lt $Bytes.Length; $offset += $pieceBytes) {
        Send-Mark N "b;$([Convert]::ToBase64String($Bytes, $offset, [Math]::Min($pieceBytes, $Bytes.Length - $offset)))"
    }
}

function Send-Note([string] $Text) {
    Send-Bytes ([Text.Encoding]::UTF8.GetBytes($Text))
    '-'
}

function Send-WorkingState {
    if ($reportedLocation -eq $global:PWD) { return }
    $script:reportedLocation = $global:PWD
    Send-Mark M (Send-Note $ExecutionContext.SessionState.Path.CurrentFileSystemLocation.ProviderPath)
}

function Open-Fence { }

# The server types the line `#!`. A remote session reads keys through its host.
function Test-FenceSeen {
    if ($Host.UI.RawUI.ReadKey('NoEcho, IncludeKeyDown').Character -ne '!') { return $false }
    $null = $Host.UI.RawUI.ReadKey('NoEcho, IncludeKeyDown')
    $true
}

# The server cannot say in time whether it typed anything, so unread input is always dropped after the AI's command.
function Clear-Leftovers($Ended) {
    if ($Ended['IsAi'] -and -not $settings['IsRemote']) { Clear-Keys }
    while ($Ended['IsAi'] -and $settings['IsRemote'] -and $Host.UI.RawUI.KeyAvailable) {
        $null = $Host.UI.RawUI.ReadKey('NoEcho, IncludeKeyDown, IncludeKeyUp')
    }
    if ($scriptFile) { [IO.File]::Delete($scriptFile); $script:scriptFile = $null }
}

function Test-InputAfterInterrupt { $false }

# Only a script in a file has an `exit` of its own. The file goes when the command ends.
${function:global:Get-PwshTerminalScript} = {
    param([string] $Content)
    # GetTempFileName makes a file that only this user can read.
    $private = [IO.Path]::GetTempFileName()
    [IO.File]::Move($private, "$private.ps1")
    $script:scriptFile = "$private.ps1"
    [IO.File]::WriteAllText($scriptFile, $Content, [Text.Encoding]::UTF8)
    Resolve-Script $scriptFile
}

${function:global:Send-PwshTerminalFile} = {
    param([string] $Path, [long] $MaxBytes)
    Invoke-FileWork $Path {
        param([IO.FileInfo] $File)
        if (-not $File.Exists) { throw 'there is no such file' }
        if ($File.Length -gt $MaxBytes) { throw "it has $($File.Length) bytes, over the limit of $MaxBytes inside another shell; use a command" }
        $bytes = [IO.File]::ReadAllBytes($File.FullName)
        Send-Bytes $bytes
        Send-Mark F $bytes.Length
    }
}

${function:global:Receive-PwshTerminalFile} = {
    param([string] $Path, [IO.FileMode] $Mode, [string] $Encoded)
    Invoke-FileWork $Path {
        param([IO.FileInfo] $File)
        $bytes = [Convert]::FromBase64String($Encoded)
        $File.Directory.Create()
        # The old bytes are overwritten and not cleared first, and the file keeps its links and mode.
        $stream = [IO.File]::Open($File.FullName, 'OpenOrCreate', 'Write')
        try { Write-Bytes $stream $bytes $(if ($Mode -eq 'Append') { $stream.Length } else { 0 }) } finally { $stream.Dispose() }
    }
}

# The part past the old end goes first, so that a full disk leaves the file as it was.
function Write-Bytes([IO.Stream] $Stream, [byte[]] $Bytes, [long] $Start) {
    $oldLength = $Stream.Length
    $overlap = [int] [Math]::Min($oldLength - $Start, [long] $Bytes.Length)
    try {
        $Stream.Position = $Start + $overlap
        $Stream.Write($Bytes, $overlap, $Bytes.Length - $overlap)
        $Stream.Flush()
    } catch { $Stream.SetLength($oldLength); throw }
    $Stream.Position = $Start
    $Stream.Write($Bytes, 0, $overlap)
    $Stream.SetLength($Start + $Bytes.Length)
}

# Runs $Work on a file. A failure prints its cause alone, and fails the command.
function Invoke-FileWork([string] $Path, [scriptblock] $Work) {
    try {
        $fullPath = $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($Path)
        if ([IO.Directory]::Exists($fullPath)) { throw 'it is a folder, not a file' }
        & $Work $fullPath
    } catch {
        $ui.WriteErrorLine($_.Exception.GetBaseException().Message)
        $global:Error.RemoveAt(0)
        $command['KnownCode'] = 1
    }
}

# In a remote session, the host's hooks read each line, and call this before the host runs it. Gives the text to run.
${function:global:Start-PwshTerminalCommand} = {
    param([string] $Text, [bool] $IsAi, [string] $Draft)
    $next = if ($IsAi) { New-Command $Text $true } else { New-PersonCommand $Text }
    $next['Draft'], $next['HistoryId'] = $Draft, $MyInvocation.HistoryId
    Start-Command $next
    $global:PwshTerminal = $next
    if ($IsAi -and $next['ParseErrors']) { $ui.WriteErrorLine((Get-ParseErrorText $next)); return '' }
    if ($next['ParseErrors'] -or $next['IsIncomplete']) { $Text } else { Add-StatusCapture $Text $next['Ast'].EndBlock }
}
