# Tells the server when commands start and end, and takes the AI's commands from a side file.
#
# This is the body of a private module, given $dir, $nonce, $fenced, $yields, $chord, $pagers and $unpaged.
# All of it is ASCII and fits 5.1.
# PowerShell compiles a function at its first call, and binds each method call at its first use, at milliseconds apiece.
# So the path of an ordinary command is short and makes few calls, and all else is in occasional.ps1.
Set-StrictMode -Off

$running = $false    # between a start mark and its end mark
$reading = $false    # inside the line editor, which may redraw the prompt
$unfinished = $false # the host is asking for the rest of a statement
$prompts = , $function:global:prompt
$depth = 0
# What the server knows of the directory and the environment. A profile may have changed both.
$location = if ($unpaged) { $PWD }
$variables = "$([Environment]::GetEnvironmentVariables().Values)"
$mark = "$([char]27)]133"
$end = "$([char]27)\"

$global:OutputEncoding = [Console]::OutputEncoding = [Console]::InputEncoding = [Text.UTF8Encoding]::new($false)
# Kept, since a command can point [Console]::Out elsewhere.
$console = [Console]::Out

$readPlainLine = { $Host.UI.ReadLine() }

$showPrompt = {
    $succeeded = $?
    # The host runs the bare word, as the running command could too.
    if ($MyInvocation.Line -ceq 'prompt' -and -not ($reading -or $depth -or $NestedPromptLevel)) {
        if ($running -and -not ($mayCallPrompt -and $MyInvocation.HistoryId -eq $historyId)) { . $closeCommand }
        # The host looks for a function of this name before it calls the alias.
        if (-not $function:global:PSConsoleHostReadLine) { $function:global:PSConsoleHostReadLine = $readPlainLine }
    }
    # A prompt that wraps `Get-Command prompt` comes back here, and means the prompt before it.
    if ($prompts[0] -ne $function:global:prompt) { $script:prompts = , $function:global:prompt + $prompts[0..14] }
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

$closeCommand = {
    $code = if ($faults) { 1 } elseif ($succeeded -and $null -eq $knownCode) { 0 } else { Get-ExitCode }
    $script:failedBefore = -not $succeeded
    if ([IO.File]::Exists("$dir/typed")) { Clear-TypedInput }
    if ($location -ne $global:PWD) { $code = "$code;$(Write-Place)" }
    # On a row of its own, since the cursor may stand on the last line of output.
    if ($fenced) { $console.Write("`r`n"); Wait-Painted; $console.Write("$([char]27)[A") }
    $console.Write("$mark;D;$nonce;$code$end")
    $script:running = $false
    # Lets the answer out before the prompt competes for a core.
    if ($request -and $yields) { [Threading.Thread]::Sleep(1) }
    # The answer has no need of the environment, which is slow to read.
    if ($variables -cne "$([Environment]::GetEnvironmentVariables().Values)") { $console.Write("$mark;M;$nonce;$(Write-Place)$end") }
    if (-not $guarded) { Protect-Hooks }
}

# Each press of the server's key takes one side file: text for the command line, or else the AI's command.
$onKey = {
    if ([IO.File]::Exists("$dir/draft")) { return Restore-Draft }
    if ($running -or -not (Request-Claim)) { return }
    . $takeRequest
    $line = $cursor = $null
    $editor::GetBufferState([ref] $line, [ref] $cursor)
    if ($line -or $isVi) { Clear-Draft $line $cursor }
    # The editor is slow on long text, and will not accept unfinished text.
    $script:shown = -not $faults -and $request -match '\A(?=[\t\n\x20-\x7e\xa0-\uffff]{1,2000}\z)(.*\n){0,15}.*\z'
    if ($shown) { $editor::Insert($request) }
    $editor::AcceptLine()
}

function Request-Claim {
    if ([IO.File]::Exists("$dir/claim")) { return $false }
    try { [IO.File]::Open("$dir/claim", 'CreateNew').Dispose(); $true } catch { $global:Error.RemoveAt(0); $false }
}

$takeRequest = {
    $script:request = [IO.File]::ReadAllText("$dir/request")
    $script:ast = [Management.Automation.Language.Parser]::ParseInput($request, [ref] $null, [ref] $script:faults)
}

$findEditor = {
    $script:editor = if ($read -ne $readPlainLine) { 'Microsoft.PowerShell.PSConsoleReadLine' -as [type] }
    if ($editor) { ($options = $editor::GetOptions()).HistorySaveStyle = 'SaveNothing' }
}

$readLine = {
    . $findEditor
    $kind = 'e'
    if ($editor) {
        $kind = 'k'
        # A change of edit mode drops every binding, so bind before each read.
        $editor::SetKeyHandler($chord, $onKey, 'PwshTerminal', 'Takes a command from the AI')
        $script:isVi = "$($options.EditMode)" -eq 'Vi'
        if ($isVi) { Set-PSReadLineKeyHandler -Chord $chord -ScriptBlock $onKey -ViMode Command }
    }
    $script:reading = $true
    try {
        $console.Write("$mark;B;$nonce;$kind$end")
        & $read
    } finally { $script:reading = $false }
}

$readCommand = {
    $succeeded = $?
    $read = $function:global:PSConsoleHostReadLine
    # Nested and remote prompts belong to the command that opened them.
    if ($NestedPromptLevel -or $Host.IsRunspacePushed -or ($running -and $unfinished)) { . $findEditor; return & $read }
    # Ctrl+C can stop the prompt before it marks the end.
    if ($running) { . $closeCommand }

    # The line that loaded the hooks must not be there to recall.
    if (-not $historyId) { Clear-History }
    $script:historyId = $MyInvocation.HistoryId
    $script:request = $script:draft = $script:faults = $script:shown = $script:knownCode = $script:unfinished = $null
    # A wrapped number reads the same, and shows later whether the command set the variable.
    if ($global:LASTEXITCODE) { $global:LASTEXITCODE = [psobject] $global:LASTEXITCODE }
    $line = . $readLine

    $fields = 'a'
    if ($request -and $shown -and $unpaged -and -not $draft) { $line = $request } else {
        $line, $fields = Resolve-Line $line
        if (-not $fields) { return $line }
    }
    $script:mayCallPrompt = $line -clike '*prompt*'
    # Otherwise this waits for the first command's end, since it takes a tenth of the start-up time.
    if ($mayCallPrompt -and -not $guarded) { Protect-Hooks }
    $script:oldFailure = if ($global:Error.Count) { $global:Error[0] }
    if ($fenced) { Wait-Painted }
    $script:running = $true
    $console.Write("$mark;C;$nonce;$fields$end")
    if ($request -and $faults) { Write-ParseFault } else { $line }
}

${function:global:Show-PwshTerminalPrompt} = $showPrompt
${function:global:Read-PwshTerminalCommand} = $readCommand
