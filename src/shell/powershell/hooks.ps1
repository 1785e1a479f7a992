# Tells the server when commands start and end, and takes the AI's commands from a side file.
# This is the body of a private module, given $dir, $nonce, $fenced, $pagers and $chord. It is ASCII and fits 5.1.
Set-StrictMode -Off

$running = $false    # between a start mark and its end mark
$reading = $false    # inside the line editor, which may redraw the prompt
$unfinished = $false # the host is asking for the rest of a statement
$prompts = [Collections.ArrayList]::new()
$depth = 0
$notes = 0
$unpaged = $null

function Write-Mark([string] $Kind, [string] $Fields) {
    $console.Write("$([char]27)]133;$Kind;$nonce;$Fields$([char]27)\")
}

# A console that paints frames lets a mark overtake text, so wait until the server has seen text that stands here.
function Wait-Painted {
    [IO.File]::WriteAllText("$dir/fence", '')
    $console.Write("~$nonce~")
    for ($tries = 0; $tries -lt 5000 -and [IO.File]::Exists("$dir/fence"); $tries++) { [Threading.Thread]::Sleep(1) }
    $console.Write("`r$([char]27)[K")
}

function Write-Note([string] $Text) {
    $script:notes++
    try { [IO.File]::WriteAllText("$dir/n$notes", $Text) } catch { $global:Error.RemoveAt(0) }
    "n$notes"
}

function Read-SideFile([string] $Name) {
    [IO.File]::ReadAllText("$dir/$Name")
    [IO.File]::Delete("$dir/$Name")
}

# The AI's commands get no pager; the person's get theirs back.
function Switch-Pager {
    $saved = $unpaged
    $script:unpaged = if (-not $saved) { @{} }
    foreach ($name in $pagers) {
        $value = [Environment]::GetEnvironmentVariable($name)
        if (-not $saved) {
            $unpaged[$name] = $value
            [Environment]::SetEnvironmentVariable($name, 'cat')
        } elseif ($value -ceq 'cat') {
            [Environment]::SetEnvironmentVariable($name, $(if ($saved[$name]) { $saved[$name] } else { [NullString]::Value }))
        }
    }
}

function Read-Syntax([string] $Text) {
    $faults = $null
    $script:ast = [Management.Automation.Language.Parser]::ParseInput($Text, [ref] $null, [ref] $faults)
    $script:faults = $faults
}

function Open-Command([string] $Fields) {
    # A wrapped number reads the same, and shows later whether this command set the variable.
    if ($global:LASTEXITCODE) { $global:LASTEXITCODE = [psobject] $global:LASTEXITCODE }
    $script:oldFailure = if ($global:Error.Count) { $global:Error[0] }
    $script:knownCode = if ($faults) { 1 } elseif ($ast.EndBlock -and -not $ast.EndBlock.Statements.Count) { 0 }
    if ($fenced) { Wait-Painted }
    $script:running = $true
    Write-Mark C $Fields
}

function Close-Command([bool] $Succeeded) {
    $code = if ($null -ne $knownCode) { $knownCode } elseif ($Succeeded) { 0 } else {
        $program = if ($global:LASTEXITCODE -isnot [psobject]) { $global:LASTEXITCODE -as [int] }
        $failure = if ($global:Error.Count -and -not [object]::ReferenceEquals($global:Error[0], $oldFailure)) { $global:Error[0] }
        if ($failure -is [Management.Automation.IContainsErrorRecord]) { $failure = $failure.ErrorRecord }
        # A definition leaves $? as it was. Only an ignored error fails without a trace.
        $isStale = $failedBefore -and -not ($program -or $failure) -and "$ast $global:ErrorActionPreference" -notmatch '\bIgnore\b'
        switch ([string] (Microsoft.PowerShell.Core\Get-History -Count 1).ExecutionStatus) {
            Stopped { 130 }
            Failed { if ($failure.Exception.ExitCode) { $failure.Exception.ExitCode } else { 1 } }
            default { if ($isStale) { 0 } else { Get-FailureCode $ast $program $failure } }
        }
    }
    $script:failedBefore = -not $Succeeded
    # What the AI typed for a program that never read it must not run at the prompt.
    if ([IO.File]::Exists("$dir/typed")) {
        [IO.File]::Delete("$dir/typed")
        while ([Console]::KeyAvailable) { $null = [Console]::ReadKey($true) }
    }
    $folder = $ExecutionContext.SessionState.Path.CurrentFileSystemLocation.ProviderPath
    $variables = [Environment]::GetEnvironmentVariables()
    $now = $folder + [string]::Join("`0", [string[]] $variables.Values) + $variables.Count
    $fields = "$code"
    if (-not $now.Equals($place)) {
        $script:place = $now
        $pairs = foreach ($pair in $variables.GetEnumerator()) { "$($pair.Key)=$($pair.Value)" }
        $fields += ';' + (Write-Note ("$folder`0" + ($pairs -join "`0")))
    }
    if ($fenced) { Wait-Painted }
    Write-Mark D $fields
    $script:running = $false
}

$readPlainLine = { $Host.UI.ReadLine() }

$showPrompt = {
    $succeeded = $?
    # The host runs the bare word, as the running command could too.
    $isCommands = $running -and $MyInvocation.HistoryId -eq $historyId -and -not $faults -and $ast.Extent.Text.Contains('prompt')
    $isHosts = $MyInvocation.Line -ceq 'prompt' -and -not ($isCommands -or $reading -or $depth -or $NestedPromptLevel)
    if ($isHosts) {
        if ($running -or -not $place) { Close-Command $succeeded }
        # The host looks for a function of this name before it calls the alias.
        if (-not $function:global:PSConsoleHostReadLine) { $function:global:PSConsoleHostReadLine = $readPlainLine }
    }
    # A prompt that wraps `Get-Command prompt` comes back here, and means the prompt before it.
    $current = $function:global:prompt
    if (-not $prompts.Count -or $prompts[0] -ne $current) {
        $prompts.Insert(0, $current)
        if ($prompts.Count -gt 16) { $prompts.RemoveAt(16) }
    }
    $prompt = $prompts[$depth]
    $exitCode = $global:LASTEXITCODE
    $script:depth++
    try {
        if ($prompt) {
            # A failing call hands $? on to prompts that show it.
            if (-not $succeeded) { Microsoft.PowerShell.Core\Get-History -Id 2147483647 -ErrorAction Ignore }
            & $prompt
        }
    } finally {
        $script:depth--
        if ($exitCode -ne $global:LASTEXITCODE) { $global:LASTEXITCODE = $exitCode }
    }
}

# Each press of the server's key takes one side file: text for the command line, or else the AI's command.
$onKey = {
    $editor = [Microsoft.PowerShell.PSConsoleReadLine]
    $line = $cursor = $null
    $editor::GetBufferState([ref] $line, [ref] $cursor)
    if ([IO.File]::Exists("$dir/draft")) {
        $before, $after = (Read-SideFile draft).Split([char] 31)
        $editor::Replace(0, 0, $before + $after)
        $editor::SetCursorPosition($(if ($line) { "$before$after$line".Length } else { $before.Length }))
    } elseif (-not $running -and [IO.File]::Exists("$dir/request")) {
        $script:request = Read-SideFile request
        $script:draft = if ($line) { $line.Insert($cursor, [string] [char] 31) }
        Read-Syntax $request
        # The editor is slow on long text, and will not accept unfinished text.
        $script:shown = -not $faults -and $request.Length -le 2000 -and $request.Split("`n").Count -le 16 -and
            $request -notmatch '[\x00-\x08\x0b-\x1f\x7f-\x9f]'
        if ($editor::GetOptions().EditMode -eq 'Vi') { $editor::ViInsertMode() }
        if ($line -or $shown) { $editor::Replace(0, $line.Length, $(if ($shown) { $request } else { '' })) }
        $editor::AcceptLine()
    }
}

function Register-Key {
    $editor = 'Microsoft.PowerShell.PSConsoleReadLine' -as [type]
    if (-not $editor) { return $false }
    $options = $editor::GetOptions()
    $options.HistorySaveStyle = 'SaveNothing'
    # A change of edit mode drops every binding, so bind before each read.
    $editor::SetKeyHandler([string[]] $chord, $onKey, 'PwshTerminal', 'Takes a command from the AI')
    if ($options.EditMode -eq 'Vi') { Set-PSReadLineKeyHandler -Chord $chord -ScriptBlock $onKey -ViMode Command }
    $true
}

$readCommand = {
    $succeeded = $?
    $read = $function:global:PSConsoleHostReadLine
    # Nested and remote prompts belong to the command that opened them.
    if ($NestedPromptLevel -or $Host.IsRunspacePushed -or ($running -and $unfinished)) { return & $read }
    # Ctrl+C can stop the prompt before it marks the end.
    if ($running) { Close-Command $succeeded }

    $script:historyId = $MyInvocation.HistoryId
    $hasEditor = $read -ne $readPlainLine -and (Register-Key)
    $script:request = $null
    $script:reading = $true
    try {
        Write-Mark B $(if ($hasEditor) { 'k' } else { 'e' })
        $line = & $read
    } finally { $script:reading = $false }

    if (-not $hasEditor -and [IO.File]::Exists("$dir/request")) {
        $script:request = Read-SideFile request
        $script:draft = $line
        $script:shown = $false
        Read-Syntax $request
    }
    $script:unfinished = $false
    if ($null -eq $request) {
        if ([string]::IsNullOrWhiteSpace($line)) { return $line }
        Read-Syntax $line
        $script:unfinished = $faults.IncompleteInput -contains $true
        if ($unfinished) { $script:faults = $null }
        if ($unpaged) { Switch-Pager }
        Open-Command "p;$(Write-Note $line)"
        return $line
    }

    if (-not $shown) { [Console]::WriteLine(($request -replace '[\x00-\x08\x0b-\x1f\x7f-\x9f]' -replace "`n", "`r`n")) }
    if (-not $unpaged) { Switch-Pager }
    Open-Command $(if ($draft) { "a;$(Write-Note $draft)" } else { 'a' })
    if (-not $faults) { return $request }
    $Host.UI.WriteErrorLine('ParserError: ' + [Management.Automation.ParseException]::new($faults).Message)
    ''
}

# No terminal mode shows that Read-Host hides its input, and only Linux shows that it waits.
${function:global:Read-Host} = {
    [CmdletBinding()]
    param([Parameter(Position = 0, ValueFromRemainingArguments = $true)] $Prompt, [switch] $AsSecureString, [switch] $MaskInput)
    Write-Mark I $(if ($AsSecureString -or $MaskInput) { 'h' } else { 'v' })
    try { Microsoft.PowerShell.Utility\Read-Host @PSBoundParameters } finally { Write-Mark I x }
}

# What run_script calls. Where the policy forbids script files, the text runs in a child shell, so that `exit` ends only it.
${function:global:Get-SavedScript} = {
    $path = [IO.Path]::Combine($dir, 'script.ps1')
    if ([Environment]::OSVersion.Platform -ne 'Win32NT' -or (Get-ExecutionPolicy) -notin 'Restricted', 'AllSigned') { return $path }
    {
        $quoted = foreach ($text in @("$dir/script.ps1") + $args) {
            "'" + [Management.Automation.Language.CodeGeneration]::EscapeSingleQuotedStringContent($text) + "'"
        }
        $file, $rest = $quoted
        $env:PWSH_TERMINAL_SCRIPT = "& ([scriptblock]::Create([IO.File]::ReadAllText($file))) $rest"
        & ([Diagnostics.Process]::GetCurrentProcess().MainModule.FileName) -NoProfile -Command '. ([scriptblock]::Create($env:PWSH_TERMINAL_SCRIPT))'
        $script:knownCode = $global:LASTEXITCODE
        $env:PWSH_TERMINAL_SCRIPT = $null
    }
}

${function:global:Show-PwshTerminalPrompt} = $showPrompt
${function:global:Read-PwshTerminalCommand} = $readCommand

$utf8 = [Text.UTF8Encoding]::new($false)
$global:OutputEncoding = [Console]::OutputEncoding = [Console]::InputEncoding = $utf8
# Kept, since a command can point [Console]::Out elsewhere.
$console = [Console]::Out
Export-ModuleMember
