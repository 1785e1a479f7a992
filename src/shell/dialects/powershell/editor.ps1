# Reads a line, through PSReadLine where it is loaded. Every call to PSReadLine here is in 2.0.0-beta2, which Windows 10 ships.

# Stands where the cursor was in a draft.
$cursorSign = [char] 31
# Starts a draft that replaces the command line.
$replaceSign = [char] 30
# Text that the editor shows at once: it is slow beyond 2,000 characters or 16 lines, and draws control characters its own way.
$editableText = '\A(?=[\t\n\x20-\x7e\xa0-\uffff]{1,2000}\z)(.*\n){0,15}.*\z'

$editor = $null
$isViMode = $false

# PSReadLine's class, if $ReadLine will use it.
function Get-Editor($ReadLine) {
    $type = if ($ReadLine -ne $readPlainLine) { 'Microsoft.PowerShell.PSConsoleReadLine' -as [type] }
    if (-not $type) { return }
    $options = $type::GetOptions()
    $options.HistorySaveStyle = 'SaveNothing'
    $script:isViMode = "$($options.EditMode)" -eq 'Vi'
    # With no PromptText, PSReadLine runs the prompt as it starts, and never reads a key if that throws.
    if ($promptThrows -and $null -eq $options.PromptText) { $options.PromptText = '' }
    $type
}

# Gives the person's line. If the AI's command came instead, that is in $request.
function Read-Line($ReadLine) {
    $script:editor = Get-Editor $ReadLine
    # A change of edit mode drops every binding, so bind before each read.
    if ($editor) { Register-WakeKey $settings['WakeKeys'] $onWakeKey }
    $script:isReading = $true
    try {
        Send-Mark B $(if ($editor) { 'k' } else { 'e' })
        $line = & $ReadLine
    } finally { $script:isReading = $false }
    if (-not $editor) { Receive-PlainRequest $line }
    $line
}

function Register-WakeKey([string[]] $Keys, $Handler) {
    $editor::SetKeyHandler($Keys, $Handler, 'PwshTerminal', 'Takes a command from the AI')
    if ($isViMode) { Set-PSReadLineKeyHandler -Chord $Keys -ScriptBlock $Handler -ViMode Command }
}

# Each press of the server's key brings one thing: text for the command line, or else the AI's command.
$onWakeKey = {
    $draft = Receive-Draft
    if ($null -ne $draft) { return Restore-Draft $draft }
    if ($command -or $request -or -not ($script:request = Receive-Request)) { return }
    # The editor would not accept incomplete text.
    $request['IsShown'] = -not $request['ParseErrors'] -and $request['Text'] -match $editableText
    $request['Draft'] = Submit-Line $(if ($request['IsShown']) { $request['Text'] })
}

# With no editor, the server's key is Enter, and what stood on the line is the person's draft.
function Receive-PlainRequest($Line) {
    if ($script:request = Receive-Request "$Line") { $request['Draft'] = "$Line".TrimEnd($wakeSign) }
}

# Enters $Text in place of the command line, and gives what stood there as a draft.
# The editor throws once it has lost track of its prompt, as after a resize, so a second try draws the prompt afresh.
function Submit-Line($Text) {
    $draft = $line = $cursor = $null
    foreach ($isRetry in $false, $true) {
        $editor::GetBufferState([ref] $line, [ref] $cursor)
        if ($line -and -not $isRetry) { $draft = $line.Insert($cursor, [string] $cursorSign) }
        try {
            if ($isRetry) { $editor::InvokePrompt($null, [Console]::CursorTop) }
            if ($isViMode) { $editor::ViInsertMode() }
            if ($line) { $editor::Replace(0, $line.Length, '') }
            if ($Text) { $editor::Insert($Text) }
            $editor::AcceptLine()
            return $draft
        } catch { $global:Error.RemoveAt(0) }
    }
    $draft
}

# Takes the lines with $Word in them out of what the arrow keys recall.
function Clear-EditorHistory([string] $Word) {
    $type = Get-Editor $function:global:PSConsoleHostReadLine
    if (-not $type) { return }
    $items = $type::GetHistoryItems()
    $type::ClearHistory()
    foreach ($item in $items) { if (-not $item.CommandLine.Contains($Word)) { $type::AddToHistory($item.CommandLine) } }
}

# A draft that was set aside goes in front of what has been typed since. Other text is a paste, or replaces the line.
function Restore-Draft([string] $Draft) {
    $line = $cursor = $null
    $editor::GetBufferState([ref] $line, [ref] $cursor)
    $before, $after = $Draft.TrimStart($replaceSign).Split($cursorSign)
    $text = $before + $after
    if ($Draft[0] -eq $replaceSign) {
        $editor::Replace(0, $line.Length, $text)
    } elseif ($null -eq $after) {
        $editor::Insert($text)
    } else {
        $editor::Replace(0, 0, $text)
        $editor::SetCursorPosition($(if ($line) { $text.Length + $line.Length } else { $before.Length }))
    }
}
