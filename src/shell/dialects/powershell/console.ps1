# The console's encoding and modes, and the marks that the hooks print on it.

$escape = [char] 27
$mayLoseVirtualTerminal = $PSEdition -eq 'Desktop' -and -not $settings['IsRemote']
# The longest wait for the server to see a fence, so that a server that has gone does not stop the shell.
$maxFenceSeconds = 5

if ($settings['IsRemote']) {
    # A remote session has no console, and prints through its host. $Host.UI is new for each pipeline, so it cannot be kept.
    $ui = $console = [psobject]::new()
    $ui.psobject.Methods.Add([psscriptmethod]::new('Write', { $Host.UI.Write("$($args[0])") }))
    $ui.psobject.Methods.Add([psscriptmethod]::new('WriteLine', { $Host.UI.WriteLine("$($args[0])") }))
    $ui.psobject.Methods.Add([psscriptmethod]::new('WriteErrorLine', { $Host.UI.WriteErrorLine($args[0]) }))
} else {
    $global:OutputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false)
    # With UTF-8 as its input code page, the old Windows console gives programs that read bytes a NUL for each non-ASCII character.
    if (-not $settings['IsFenced']) { [Console]::InputEncoding = $global:OutputEncoding }
    # Kept, since a command can point [Console]::Out elsewhere.
    $console = [Console]::Out
}

$nonce = $settings['Nonce']
# The old Windows console holds a mark until it next paints, and showing the cursor makes it paint.
$markEnd = if ($settings['IsFenced']) { "$escape\$escape[?25h" } else { "$escape\" }

function Send-Mark($Kind, $Fields, $LevelNonce = $nonce) {
    $console.Write("$escape]133;$Kind;$LevelNonce$(if ($null -ne $Fields) { ";$Fields" })$markEnd")
}

# The old Windows console lets a mark overtake text. So print a fence, wait until the server has seen it, and erase it.
# After a command the cursor may stand on its last line of output, which -OnOwnRow spares.
function Wait-Fence([switch] $OnOwnRow) {
    if ($OnOwnRow) { $console.Write("`r`n") }
    Open-Fence
    $console.Write("~$nonce~")
    $deadline = [datetime]::UtcNow.AddSeconds($maxFenceSeconds)
    while (-not (Test-FenceSeen) -and [datetime]::UtcNow -lt $deadline) { [Threading.Thread]::Sleep(1) }
    $console.Write("`r$escape[K$(if ($OnOwnRow) { "$escape[A" })")
}

function Clear-Keys {
    while ([Console]::KeyAvailable) { $null = [Console]::ReadKey($true) }
}

# A program can leave the console's handling of escape sequences off, and marks would then be painted as text.
# PowerShell 7 turns it on again after each program. 5.1 does not, and has no public way to, so this calls its host's own.
function Restore-VirtualTerminal {
    $control = 'Microsoft.PowerShell.ConsoleControl'
    $type = [Microsoft.PowerShell.ConsoleShell].Assembly.GetType($control)
    $getHandle, $getMode, $setMode = foreach ($name in 'GetActiveScreenBufferHandle', 'GetMode', 'SetMode') {
        if ($type) { $type.GetMethod($name, [Reflection.BindingFlags] 'Static, NonPublic') }
    }
    if (-not ($getHandle -and $getMode -and $setMode)) { return }
    $virtualTerminalProcessing = 4
    $handle = $getHandle.Invoke($null, @())
    $mode = [int] $getMode.Invoke($null, @($handle)) -bor $virtualTerminalProcessing
    $null = $setMode.Invoke($null, @($handle, [Enum]::ToObject($getMode.ReturnType, $mode)))
}
