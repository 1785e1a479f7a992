# Runs in the hooks' module of a spare shell: does a first command's slow work ahead, then waits until the shell is wanted.
# Nothing here may leave a trace that a command could see, such as an imported module, an error or a history entry.

# A look for the file `wanted` costs microseconds, and nobody notices this delay.
$pollMilliseconds = 10

# PowerShell binds each call at its first use, so go through a command once, with nothing printed.
function Invoke-Rehearsal {
    $realUi, $realConsole, $isFenced = $ui, $console, $settings['IsFenced']
    $script:ui = $script:console = [IO.TextWriter]::Null
    $settings['IsFenced'] = $false
    $isSession = [bool] $settings['Nonce']
    $text = 'Get-History'
    $rehearsed = New-Command $text $true
    $rehearsed['IsShown'] = $text -match $editableText
    if ($isSession) {
        Initialize-Transport
        Start-Command $rehearsed
    } else {
        Enable-AiSettings
        Start-FailureWatch $rehearsed
        $null = Add-StatusCapture $text $rehearsed['Ast'].EndBlock
    }
    1, 'text', [pscustomobject]@{ Name = 'value' } | Out-Default
    if ($isSession) {
        Complete-Command $rehearsed $true
        $null = Invoke-WatchedPrompt $true
        Initialize-Editor
    }
    Disable-AiSettings
    $script:ui, $script:console, $settings['IsFenced'] = $realUi, $realConsole, $isFenced
}

# PSReadLine cannot rehearse without a terminal to draw on, but its methods can be compiled.
function Initialize-Editor {
    $script:editor = Get-Editor $function:global:PSConsoleHostReadLine
    if (-not $editor) { return }
    Register-WakeKey $settings['WakeKeys'] $onWakeKey
    $null = Receive-Draft; $null = Receive-Request
    foreach ($method in $editor.GetMethods('DeclaredOnly, Instance, Static, Public, NonPublic')) {
        if ($method.ContainsGenericParameters -or -not $method.GetMethodBody()) { continue }
        try { [Runtime.CompilerServices.RuntimeHelpers]::PrepareMethod($method.MethodHandle) } catch { $global:Error.RemoveAt(0) }
    }
}

function Write-ReadyFile([string] $Folder) {
    $pairs = foreach ($pair in [Environment]::GetEnvironmentVariables().GetEnumerator()) { "$($pair.Key)=$($pair.Value)" }
    [IO.File]::WriteAllText("$Folder/partial-ready", $pairs -join "`0")
    [IO.File]::Move("$Folder/partial-ready", "$Folder/ready")
}

# $Text holds the directory, then each variable to change after a NUL: NAME=VALUE, or NAME= to remove it.
function Set-WorkingState([string] $Text) {
    $directory, $changes = $Text.Split([char] 0)
    $ownFolder = $env:PATH.Split([IO.Path]::PathSeparator)[0] + [IO.Path]::PathSeparator
    foreach ($change in $changes) {
        $name, $value = $change -split '(?<=.)=', 2
        [Environment]::SetEnvironmentVariable($name, $(if ($value) { $value } else { [NullString]::Value }))
    }
    # As it starts, PowerShell 7 puts its own folder first.
    if ($PSEdition -eq 'Core' -and -not "$env:PATH".StartsWith($ownFolder)) { $env:PATH = $ownFolder + $env:PATH }
    [Environment]::CurrentDirectory = $directory
    $null = $ExecutionContext.SessionState.Path.SetLocation([WildcardPattern]::Escape([Environment]::CurrentDirectory))
}

Import-DeferredFunctions
Invoke-Rehearsal
# This changes nothing: it is a rehearsal too.
Set-WorkingState "$([Environment]::CurrentDirectory)`0PATH=$env:PATH"
Write-ReadyFile $settings['Folder']
while (-not [IO.File]::Exists("$($settings['Folder'])/wanted")) { [Threading.Thread]::Sleep($pollMilliseconds) }
try {
    Set-WorkingState ([IO.File]::ReadAllText("$($settings['Folder'])/wanted"))
    [IO.File]::Delete("$($settings['Folder'])/wanted")
} catch {
    # No command may run in another directory than its own.
    [Console]::Error.WriteLine("cannot start the shell: $_")
    [Environment]::Exit(1)
}
