# Notices the parts of a command that fail unhandled, for the `warning` of a result whose exit code is 0.

# A warning names this many failures, in this many characters each, and counts the rest.
$maxNamedFailures = 3
$maxFailureLength = 120
$maxCountedFailures = 100
# Matches from a statement's start if it, or the statement after it, looks at how it ended.
$handledFailure = '\A[^;\n]*(\|\||(?>([;\s}]|#.*|<#[\s\S]*?#>)*)[^;\n]*\$((global:)?LASTEXITCODE|\?))'

$failures = @()
$programWatcher = $null

# PowerShell has no event for a variable's change, but it calls a variable's validators with each new value.
# This is text because a class is compiled with the script that holds it, which is slow.
$watcherClass = @'
class VariableWatcher : Management.Automation.ValidateArgumentsAttribute {
    [scriptblock] $OnChange
    [Diagnostics.DebuggerHidden()]
    [void] Validate([object] $value, [Management.Automation.EngineIntrinsics] $engine) { & $this.OnChange $value }
}
[VariableWatcher]
'@

# Prepares to tell this command's failures from older ones.
function Start-FailureWatch($Next) {
    $script:failures = @()
    # Box $LASTEXITCODE in a PSObject: if it is still boxed after the command, the command did not set it.
    if ($null -ne $global:LASTEXITCODE) { $global:LASTEXITCODE = [psobject] $global:LASTEXITCODE }
    if ($global:Error.Count) { $Next['PreviousError'] = $global:Error[0] }
    # Searching the syntax tree for a call is slow, and a call needs a name.
    if ($Next['Text'] -match '\p{L}') { Watch-Variables $Next }
}

function Watch-Variables($Next) {
    if (-not $programWatcher) { Initialize-Watchers }
    # No validator can run after Ctrl+C, and the variable then keeps its old value. So watch it only where that can tell more.
    $Next['WatchesPrograms'] = $Next['IsAi'] -and (Test-MayHideFailure $Next['Ast'])
    $variable = $ExecutionContext.SessionState.PSVariable.Get('global:LASTEXITCODE')
    if ($variable) { $null = $variable.Attributes.Remove($programWatcher) }
    if (-not $Next['WatchesPrograms']) { return }
    if (-not $variable) { $global:LASTEXITCODE = $null }
    $ExecutionContext.SessionState.PSVariable.Get('global:LASTEXITCODE').Attributes.Add($programWatcher)
}

function Initialize-Watchers {
    Hide-FromDebugger
    $class = . ([scriptblock]::Create($watcherClass))
    $script:programWatcher, $directoryWatcher = $class::new(), $class::new()
    $programWatcher.OnChange = ${function:Add-ProgramFailure}
    $directoryWatcher.OnChange = ${function:Send-Directory}
    $ExecutionContext.SessionState.PSVariable.Get('global:PWD').Attributes.Add($directoryWatcher)
}

# Whether a program could fail before the last statement, or inside it.
function Test-MayHideFailure($Ast) {
    $last = @($Ast.EndBlock.Statements)[-1]
    foreach ($call in $Ast.FindAll($isCall, $true)) {
        $type = Get-CommandType $call
        $isLastProgram = $type -eq 'Application' -and $call.Parent -eq $last -and $last.PipelineElements.Count -eq 1
        $runsOtherCode = $call.GetCommandName() -in 'Invoke-Expression', 'iex', 'Invoke-Command', 'icm'
        if ($runsOtherCode -or ($type -ne 'Cmdlet' -and -not $isLastProgram)) { return $true }
    }
    $false
}

# Called with each new value of $LASTEXITCODE.
function Add-ProgramFailure($Code) {
    if (-not $command -or $Code -isnot [int] -or $Code -eq 0) { return }
    # The first two frames are this function's and the watcher's.
    $frames = @([runspace]::DefaultRunspace.Debugger.GetCallStack())
    $statements = @($frames[2..$frames.Count].Position)
    $statements[0] = Get-OuterCall $statements[0]
    foreach ($statement in $statements) {
        $script = $statement.StartScriptPosition.GetFullScript()
        if (-not $script) { continue }
        # In `ssh host 'a || b'`, the quoted text is for another shell.
        $unquoted = $statement.Text -replace '''[^'']*''|"[^"]*"'
        if ($unquoted + $script.Substring($statement.EndOffset) -match $handledFailure) { return }
    }
    Add-Failure "``$(Limit-Text $statements[0].Text)`` exited with code $Code"
}

# After `git -C "$($folder)" push`, the call stack still points into the argument. Gives the extent of the whole call.
function Get-OuterCall($Extent) {
    $ast = (New-Command "$($Extent.StartScriptPosition.GetFullScript())")['Ast']
    $start = $Extent.StartOffset
    $node = $ast.Find({ $args[0] -is [Management.Automation.Language.PipelineAst] -and $args[0].Extent.StartOffset -eq $start }, $true)
    for (; $node -and $node -isnot [Management.Automation.Language.ScriptBlockAst]; $node = $node.Parent) {
        if ($node -is [Management.Automation.Language.CommandAst] -and (Get-CommandType $node) -ne 'Cmdlet') { $Extent = $node.Parent.Extent }
    }
    $Extent
}

function Add-Failure([string] $Description) {
    if ($failures.Count -lt $maxCountedFailures -and $failures -notcontains $Description) { $script:failures += $Description }
}

function Limit-Text([string] $Text) {
    $Text.Trim() -replace '\s+', ' ' -replace "(?<=\A.{$maxFailureLength}).+", '...'
}

function Get-Warning {
    if (-not $failures) { return }
    $named = $failures[0..($maxNamedFailures - 1)]
    $atLeast = if ($failures.Count -eq $maxCountedFailures) { 'at least ' }
    $rest = if ($failures.Count -gt $named.Count) { "; and $atLeast$($failures.Count - $named.Count) more" }
    "The exit code is the last statement's, but a part failed: $($named -join '; ')$rest"
}
