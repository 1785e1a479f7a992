# What the hooks need only now and then. Part of their module.

# A console that paints frames lets a mark overtake text, so wait until the server has seen text that stands here.
function Wait-Painted {
    [IO.File]::WriteAllText("$dir/fence", '')
    $console.Write("~$nonce~")
    $until = [datetime]::UtcNow.AddSeconds(5)
    while ([IO.File]::Exists("$dir/fence") -and [datetime]::UtcNow -lt $until) { [Threading.Thread]::Sleep(1) }
    $console.Write("`r$([char]27)[K")
}

function Write-Note([string] $Text) {
    $script:notes++
    try { [IO.File]::WriteAllText("$dir/n$notes", $Text) } catch { $global:Error.RemoveAt(0) }
    "n$notes"
}

function Write-Place {
    $now = [Environment]::GetEnvironmentVariables()
    $script:location = $global:PWD
    $script:variables = "$($now.Values)"
    $pairs = foreach ($pair in $now.GetEnumerator()) { "$($pair.Key)=$($pair.Value)" }
    Write-Note ($ExecutionContext.SessionState.Path.CurrentFileSystemLocation.ProviderPath + "`0" + ($pairs -join "`0"))
}

# For any line but an AI's command that the editor has shown. Gives the text to run, and the start mark's fields.
function Resolve-Line([string] $Line) {
    if (-not $editor -and (Request-Claim)) {
        . $takeRequest
        $script:draft = $Line
    }
    if ($request) {
        if (-not $shown) { $console.WriteLine(($request -replace '[\x00-\x08\x0b-\x1f\x7f-\x9f]' -replace "`n", "`r`n")) }
        if (-not $unpaged) { Switch-Pager }
        return $request, $(if ($draft) { "a;$(Write-Note $draft)" } else { 'a' })
    }
    if ([string]::IsNullOrWhiteSpace($Line)) { return $Line, $null }
    $script:ast = [Management.Automation.Language.Parser]::ParseInput($Line, [ref] $null, [ref] $script:faults)
    $script:unfinished = $faults.IncompleteInput -contains $true
    if ($unfinished) { $script:faults = $null }
    if ($unpaged) { Switch-Pager }
    $Line, "p;$(Write-Note $Line)"
}

function Write-ParseFault {
    $Host.UI.WriteErrorLine('ParserError: ' + [Management.Automation.ParseException]::new($faults).Message)
    ''
}

# The AI's commands get no pager; the person's get theirs back, which $unpaged holds meanwhile.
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

# Sets the person's half-typed line aside, with a sign where the cursor was.
function Clear-Draft([string] $Line, [int] $Cursor) {
    if ($isVi) { $editor::ViInsertMode() }
    if (-not $Line) { return }
    $script:draft = $Line.Insert($Cursor, [string] [char] 31)
    $editor::Replace(0, $Line.Length, '')
}

function Restore-Draft {
    $before, $after = [IO.File]::ReadAllText("$dir/draft").TrimStart([char] 30).Split([char] 31)
    [IO.File]::Delete("$dir/draft")
    $line = $cursor = $null
    $editor::GetBufferState([ref] $line, [ref] $cursor)
    $editor::Replace(0, 0, $before + $after)
    $editor::SetCursorPosition($(if ($line) { "$before$after$line".Length } else { $before.Length }))
}

# What was typed for a program that never read it must not run at the prompt.
function Clear-TypedInput {
    [IO.File]::Delete("$dir/typed")
    while ([Console]::KeyAvailable) { $null = [Console]::ReadKey($true) }
}

# Ctrl+C stops the command even if its program, such as a REPL, goes on. Then the program's code counts,
# provided that it was the last statement, so that nothing was skipped.
function Test-Outlived {
    if (-not [IO.File]::Exists("$dir/outlived") -or -not $ast.EndBlock) { return $false }
    $programs = @($ast.FindAll({ $args[0] -is [Management.Automation.Language.CommandAst] }, $true) | Where-Object {
            $name = $_.GetCommandName()
            $name -and $ExecutionContext.InvokeCommand.GetCommand($name, 'All') -is [Management.Automation.ApplicationInfo]
        })
    $programs.Count -eq 1 -and $programs[0].Parent -eq @($ast.EndBlock.Statements)[-1]
}

# For a command after which $? is false.
function Get-ExitCode {
    if ($null -ne $knownCode) { return $knownCode }
    if ($ast.EndBlock -and -not $ast.EndBlock.Statements.Count) { return 0 }
    $program = if ($global:LASTEXITCODE -isnot [psobject]) { $global:LASTEXITCODE -as [int] }
    $failure = if ($global:Error.Count -and -not [object]::ReferenceEquals($global:Error[0], $oldFailure)) { $global:Error[0] }
    if ($failure -is [Management.Automation.IContainsErrorRecord]) { $failure = $failure.ErrorRecord }
    # A definition leaves $? as it was. Only an ignored error fails without a trace.
    $isStale = $failedBefore -and -not ($program -or $failure) -and "$global:ErrorActionPreference" -ne 'Ignore' -and
        -not $ast.Find({ "$($args[0].Value)" -eq 'Ignore' }, $false)
    switch ([string] (Microsoft.PowerShell.Core\Get-History -Count 1).ExecutionStatus) {
        Stopped { if (Test-Outlived) { [int] $global:LASTEXITCODE } else { 130 } }
        Failed { if ($failure.Exception.ExitCode) { $failure.Exception.ExitCode } else { 1 } }
        default { if ($isStale) { 0 } else { Get-FailureCode $ast $program $failure } }
    }
}

function Protect-Hooks {
    $script:guarded = $true
    foreach ($name in 'prompt', 'PSConsoleHostReadLine') {
        $alias = $ExecutionContext.InvokeCommand.GetCommand($name, 'Alias')
        $alias.Options = $alias.ResolvedCommand.Options = 'ReadOnly'
        # Prompts that wrap `(Get-Command prompt).ScriptBlock` expect a function.
        $body = [scriptblock]::Create("`$function:global:$name")
        $alias.psobject.Properties.Add([psscriptproperty]::new('ScriptBlock', $body))
    }
}
