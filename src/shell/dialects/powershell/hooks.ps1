# The two functions that the console host calls between commands: `prompt`, and `PSConsoleHostReadLine` for the next line.
# They tell the server when each command starts and ends, as docs/shell-protocol.md specifies.
#
# mod.rs joins this file and its neighbours into one private module, and gives it $settings. All of it is ASCII and fits 5.1.
# Some of their functions join later: see Import-DeferredFunctions.
# PowerShell compiles a function at its first call, at milliseconds apiece, so rare work stands in functions of its own.
# It also compiles each member's name, so the hash tables that every command uses are read by index.

# How many replaced prompts are remembered, for prompts that wrap the one before.
$maxPrompts = 16

$request = $null        # the AI's command, from its claim until its start mark
$prompts = , $function:global:prompt
$promptDepth = 0        # how many calls of Show-Prompt are under way
$promptThrows = $false
$promptDraws = $false   # the first prompt printed with Write-Host
$isReading = $false     # the line editor runs, and may redraw the prompt
$isFirstRead = $true
$mayHaveEarlyRequest = $false
$lastSucceeded = $true  # $? after the command before
$isProtected = $false

$readPlainLine = { $Host.UI.ReadLine() }

# Stands in for `prompt`: ends the running command, then shows the user's own prompt.
function Show-Prompt {
    $succeeded = $?
    # The host runs the bare word, or in a remote session no text at all. The running command could too, with its own history id.
    $isHosts = ($MyInvocation.Line -ceq 'prompt' -or ($settings['IsRemote'] -and -not $MyInvocation.Line)) -and
        -not ($isReading -or $promptDepth -or $NestedPromptLevel) -and
        -not ($command -and $command['MayCallPrompt'] -and $MyInvocation.HistoryId -eq $command['HistoryId'])
    if (-not $isHosts) { return Invoke-UserPrompt $succeeded }
    if ($remote) { Close-Remote }
    if ($command) { Complete-Command $command $succeeded }
    # The host looks for a function of this name before it calls the alias.
    if (-not $function:global:PSConsoleHostReadLine) { $function:global:PSConsoleHostReadLine = $readPlainLine }

    # The AI is given what was printed before the mark A: first the profile's output, later the prompt function's messages.
    # A prompt that draws itself with Write-Host gets no mark. It is known by an unfinished line, or by printing from the start.
    if (-not $isFirstRead) { return Invoke-WatchedPrompt $succeeded }
    # With no profile, this is what PowerShell's own prompt gives.
    if (-not $settings['HasProfile']) { return "PS $global:PWD> " }
    Send-Mark A
    & $collectWrites $succeeded -InformationVariable written
    $script:promptDraws = [bool] $written
}

function Invoke-WatchedPrompt($Succeeded) {
    & $collectWrites $Succeeded -InformationVariable written
    if (-not ($promptDraws -or ($written -and $written.MessageData.NoNewLine -contains $true))) { Send-Mark A }
}

# Has the common parameters, so that its caller can see what the prompt gave to Write-Host.
$collectWrites = { [CmdletBinding()] param($Succeeded) Invoke-UserPrompt $Succeeded }

# Runs the user's prompt with $? as the command left it, and keeps it from changing $LASTEXITCODE.
function Invoke-UserPrompt($Succeeded) {
    # A prompt that wraps `Get-Command prompt` comes back here, and means the prompt that it replaced.
    if ($prompts[0] -ne $function:global:prompt) {
        $script:prompts = , $function:global:prompt + $prompts[0..($maxPrompts - 2)]
    }
    $prompt = $prompts[$promptDepth]
    $exitCode = $global:LASTEXITCODE
    $script:promptDepth++
    $script:promptThrows = $true
    try {
        if ($prompt) {
            if (-not $Succeeded) { . $clearSuccess }
            & $prompt
        }
        $script:promptThrows = $false
    } finally {
        $script:promptDepth--
        if ($exitCode -ne $global:LASTEXITCODE) { $global:LASTEXITCODE = $exitCode }
    }
}

# Stands in for `PSConsoleHostReadLine`: gives the host the person's line or the AI's command, and marks its start.
function Read-Command {
    $succeeded = $?
    $readLine = $function:global:PSConsoleHostReadLine
    if ($deferredFunctions -and -not ($isFirstRead -and $mayHaveEarlyRequest)) { Import-DeferredFunctions }
    if ($Host.IsRunspacePushed) { return Read-RemoteCommand $readLine }
    # A nested prompt, and the rest of an incomplete statement, belong to the running command.
    if ($NestedPromptLevel -or ($command -and $command['IsIncomplete'])) {
        $null = Get-Editor $readLine
        return & $readLine
    }
    # Ctrl+C can stop the hooks before either mark.
    if ($command) { Complete-Command $command $succeeded }
    if ($request) { Send-Mark C a; Send-Mark D $interruptedCode; $script:request = $null }
    # A new shell without a profile has only PowerShell's own, and its start is not to be delayed.
    if ($settings['Folder'] -and ($settings['HasProfile'] -or -not $isFirstRead)) { Send-Definitions }
    # The line that loaded the hooks must not be there to recall.
    if ($isFirstRead) { Clear-OwnHistory; $script:isFirstRead = $false }

    if ($mayHaveEarlyRequest) { Receive-EarlyRequest }
    $line = if (-not $request) { Read-Line $readLine }
    $next = if ($request) { $request } elseif ($line -match '\S') { New-PersonCommand $line }
    if (-not $next) { return $line }
    $next['HistoryId'] = $MyInvocation.HistoryId
    Start-Command $next
    if ($next['IsAi'] -and $next['ParseErrors']) { $Host.UI.WriteErrorLine((Get-ParseErrorText $next)); '' } else { $next['Text'] }
}

# The host asks the person for the rest of an incomplete statement, so that is no error.
function New-PersonCommand($Text) {
    $new = New-Command $Text $false
    if ($new['ParseErrors'].IncompleteInput -contains $true) { $new['IsIncomplete'], $new['ParseErrors'] = $true, $null }
    $new
}

function Start-Command($Next) {
    if ($Next['IsAi']) { Enable-AiSettings } else { Disable-AiSettings }
    # Only a command with a name in it could remove the hooks.
    if (-not $isProtected -and $Next['Text'] -match '\p{L}') { Protect-Hooks }
    Start-FailureWatch $Next
    $fields = if (-not $Next['IsAi']) { "p;$(Send-Note $Next['Text'])" } elseif ($Next['Draft']) { "a;$(Send-Note $Next['Draft'])" } else { 'a' }
    if ($Next['IsAi'] -and ($settings['IsFenced'] -or -not $Next['IsShown'])) { Show-Request $Next }
    if ($settings['IsFenced']) { Wait-Fence }
    $script:command = $Next
    $script:request = $null
    Send-Mark C $fields
    # On this machine the server sees for itself what reads the terminal.
    if ($Next['IsAi'] -and -not $settings['Folder']) { Send-Reader $Next }
}

function Complete-Command($Ended, $Succeeded) {
    if ($settings['IsRemote'] -and $null -ne $Ended['Succeeded']) { $Succeeded = $Ended['Succeeded'] }
    $code = if ($Ended['ParseErrors']) { 1 }
        elseif ($Succeeded -and $null -eq $Ended['KnownCode']) { 0 }
        else { Import-DeferredFunctions; Get-ExitCode $Ended }
    $script:lastSucceeded = $Succeeded
    if ($mayLoseVirtualTerminal) { Restore-VirtualTerminal }
    Clear-Leftovers $Ended
    if ($Ended['IsAi'] -and $code -eq 0 -and $failures) { Send-Mark W (Send-Note (Get-Warning)) }
    Send-WorkingState
    if ($settings['IsFenced']) { Wait-Fence -OnOwnRow }
    Send-Mark D $code
    $script:command = $null
    # As late as can be, since it takes a tenth of the start-up time.
    if (-not $isProtected) { Protect-Hooks }
}

# Called with each new value of $PWD: says where a running command has moved to.
function Send-Directory($Location) {
    if (-not $command -or $Location.Provider.Name -ne 'FileSystem') { return }
    $script:reportedLocation = $null
    Send-Mark M (Send-Note $Location.ProviderPath)
}

# Makes the aliases and their functions read-only.
function Protect-Hooks {
    $script:isProtected = $true
    foreach ($name in 'prompt', 'PSConsoleHostReadLine') {
        $alias = $ExecutionContext.InvokeCommand.GetCommand($name, 'Alias')
        $alias.Options = $alias.ResolvedCommand.Options = 'ReadOnly'
        # Prompts that wrap `(Get-Command prompt).ScriptBlock` expect a function.
        $body = [scriptblock]::Create("`$function:global:$name")
        $alias.psobject.Properties.Add([psscriptproperty]::new('ScriptBlock', $body))
    }
}

# No terminal mode shows that Read-Host hides its input, and only Linux shows that it waits.
${function:global:Read-Host} = {
    [CmdletBinding()]
    param([Parameter(Position = 0, ValueFromRemainingArguments = $true)] $Prompt, [switch] $AsSecureString, [switch] $MaskInput)
    Send-Mark I $(if ($AsSecureString -or $MaskInput) { 'h' } else { 'v' })
    try { Microsoft.PowerShell.Utility\Read-Host @PSBoundParameters } finally { Send-Mark I x }
}

${function:global:Show-PwshTerminalPrompt} = ${function:Show-Prompt}
${function:global:Read-PwshTerminalCommand} = ${function:Read-Command}
