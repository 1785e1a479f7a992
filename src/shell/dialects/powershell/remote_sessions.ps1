# The host's part in a remote session, such as Enter-PSSession opens. The host reads each line here and runs it there.
# So these functions read what the server types, and in_band.ps1, loaded into the remote session, does the rest.

# Matches the line that would load the hooks, for its probe word and its nonce.
$loaderLine = "\A if \('(token-\w+)' .*\]133;R;(\w+)"

$remote = $null  # the runspace and the nonce of the remote session that has hooks

function Read-RemoteCommand($ReadLine) {
    $script:editor = Get-Editor $ReadLine
    if ($remote.Runspace -ne $Host.Runspace) { $script:remote = $null }
    if (-not $remote) {
        $line = & $ReadLine
        if ($line -notmatch $loaderLine) { return $line }
        Install-RemoteHooks $Matches[1] $Matches[2]
        return ''
    }

    if ($editor) { Register-WakeKey @([string] $wakeSign) $onRemoteWakeKey }
    Send-Mark B $(if ($editor) { 'k' } else { 'e' }) $remote.Nonce
    $line = & $ReadLine
    if (-not $editor -and "$line"[-1] -eq $wakeSign) { $remote.Text, $remote.Draft = (Read-TypedRequest $remote.Nonce), $line.TrimEnd($wakeSign) }
    $isAi = $null -ne $remote.Text
    $text, $draft = $(if ($isAi) { $remote.Text } else { $line }), $remote.Draft
    $remote.Text = $remote.Draft = $null
    if (-not $isAi -and $line -notmatch '\S') { return $line }
    $remote.IsLeaving = $text -match '\A\s*(exit|exsn|Exit-PSSession|Exit-PSHostProcess)\s*\z'
    "$(Invoke-Remote 'Start-PwshTerminalCommand $args[0] $args[1] $args[2]' $text, $isAi, $draft)"
}

$onRemoteWakeKey = {
    if (-not ($remote -and $Host.IsRunspacePushed)) { return & $onWakeKey }
    $remote.Text = Read-TypedRequest $remote.Nonce
    if ($null -ne $remote.Text) { $remote.Draft = Submit-Line }
}

# The host is back at its own prompt. A command that asked for that has succeeded; any other was cut off.
function Close-Remote {
    if ($remote.IsLeaving) { Send-Mark D 0 $remote.Nonce }
    $script:remote = $null
}

function Install-RemoteHooks([string] $ProbeWord, [string] $Nonce) {
    Clear-EditorHistory $ProbeWord
    $typed = Read-TypedText $Nonce $wakeSign
    if (-not $typed) { return }
    $null = Invoke-Remote ($typed -replace '(\A|[\r\n])#', "`n")
    $script:remote = @{ Runspace = $Host.Runspace; Nonce = $Nonce }
}

# Runs a script in the remote session's global scope, and leaves its history and $? alone.
function Invoke-Remote([string] $Script, [object[]] $Arguments) {
    $shell = [powershell]::Create()
    try {
        $shell.Runspace = $Host.Runspace
        $null = $shell.AddScript($Script)
        foreach ($argument in $Arguments) { $null = $shell.AddArgument($argument) }
        $shell.Invoke()
    } finally { $shell.Dispose() }
}
