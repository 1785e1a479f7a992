# The exit code of a command after which $? is false. Shared by sessions and one-shots.

$interruptedCode = 130
# The ids of the error records in which PowerShell wraps a program's stderr.
$stderrErrorId = '^NativeCommandError'
# Those, and the record for a program's exit code.
$programErrorId = '^(NativeCommandError|ProgramExitedWithNonZeroCode)'

# Dot-source this to make $? false and leave no other trace: it asks for a history entry that cannot exist.
$clearSuccess = { Microsoft.PowerShell.Core\Get-History -Id 2147483647 -ErrorAction Ignore }

# The code that a program or script set during the command, or 0. Start-FailureWatch has boxed any older one.
function Get-ProgramCode {
    if ($global:LASTEXITCODE -is [psobject]) { 0 } else { [int] ($global:LASTEXITCODE -as [int]) }
}

# The error records that the command added, newest first.
function Get-NewError($Ended) {
    foreach ($entry in $global:Error) {
        if ([object]::ReferenceEquals($entry, $Ended['PreviousError'])) { break }
        if ($entry -is [Management.Automation.IContainsErrorRecord]) { $entry.ErrorRecord } else { $entry }
    }
}

# In a session, where the history says how the command ended.
function Get-ExitCode($Ended) {
    if ($null -ne $Ended['KnownCode']) { return $Ended['KnownCode'] }
    $ast = $Ended['Ast']
    if ($ast.EndBlock -and -not $ast.EndBlock.Statements.Count) { return 0 }
    $programCode = Get-ProgramCode
    $errors = @(Get-NewError $Ended)
    switch ([string] (Microsoft.PowerShell.Core\Get-History -Count 1).ExecutionStatus) {
        Stopped {
            $wentOn = (Test-InputAfterInterrupt) -and -not $Ended['WatchesPrograms'] -and (Test-EndsInOnlyProgram $ast)
            if ($wentOn) { [int] $global:LASTEXITCODE } else { $interruptedCode }
        }
        Failed { if ($errors -and $errors[0].Exception.ExitCode) { $errors[0].Exception.ExitCode } else { 1 } }
        default {
            # A definition leaves $? as the command before did. A real failure leaves a trace, unless its error is ignored.
            $ranProgram = $null -ne $global:LASTEXITCODE -and $global:LASTEXITCODE -isnot [psobject]
            $isLeftOver = -not ($lastSucceeded -or $ranProgram -or $errors -or $Ended['ShowedError'] -or (Test-IgnoresErrors $ast))
            if ($isLeftOver) { 0 } else { Get-FailureCode $ast $programCode $errors }
        }
    }
}

function Test-IgnoresErrors($Ast) {
    "$global:ErrorActionPreference" -eq 'Ignore' -or $Ast.Find({ "$($args[0].Value)" -eq 'Ignore' }, $false)
}

# Ctrl+C stops the command even if its program, such as a REPL, goes on. The program's own code then counts,
# provided that it was the last statement, so that nothing was skipped.
function Test-EndsInOnlyProgram($Ast) {
    if (-not $Ast.EndBlock) { return $false }
    $programs = @(foreach ($call in $Ast.FindAll($isCall, $true)) { if ((Get-CommandType $call) -eq 'Application') { $call } })
    $programs.Count -eq 1 -and $programs[0].Parent -eq @($Ast.EndBlock.Statements)[-1]
}

# The command ran to its end and its last statement failed: was that a program, whose code counts, or PowerShell, which gives 1?
function Get-FailureCode($Ast, [int] $ProgramCode, $Errors) {
    if (-not $Ast.EndBlock) { return $(if ($ProgramCode) { $ProgramCode } else { 1 }) }
    $last = Get-LastPipeline $Ast.EndBlock
    if (-not $ProgramCode) {
        # 5.1 turns a program's redirected stderr into errors, which clear $? although the program succeeded.
        $ids = @(foreach ($record in $Errors) { if (Test-RaisedIn $last $record) { $record.FullyQualifiedErrorId } })
        return $(if ($ids -and -not @($ids -notmatch $stderrErrorId)) { 0 } else { 1 })
    }

    # Where the last pipeline surely ran, its commands tell whose failure it is.
    $statement = @($Ast.EndBlock.Statements)[-1]
    if ($last -eq $statement -or $last -eq $statement.RhsPipeline) {
        $types = @(foreach ($element in $last.PipelineElements) { Get-CommandType $element })
        if ($types -contains 'Application') { return $ProgramCode }
        if ($types.Count -and -not @($types -ne 'Cmdlet').Count) { return 1 }
    }
    $newest = @($Errors)[0]
    if ($newest.FullyQualifiedErrorId -notmatch $programErrorId -and (Test-RaisedIn $last $newest)) { 1 } else { $ProgramCode }
}

# The outermost pipeline that stands last in the text. Of `a || b` it is b, which ran if the whole has failed.
function Get-LastPipeline($Block) {
    $last = $Block
    foreach ($node in $Block.FindAll({ $args[0] -is [Management.Automation.Language.PipelineBaseAst] }, $false)) {
        if ($last -eq $Block -or $node.Extent.StartOffset -ge $last.Extent.EndOffset) { $last = $node }
    }
    if ("$($last.Operator)" -eq 'OrOr') { $last.RhsPipeline } else { $last }
}

# Whether an error comes from the command's own text, at or after the start of $Pipeline.
function Test-RaisedIn($Pipeline, $Record) {
    $origin = $Record.InvocationInfo
    if (-not $origin -or $origin.ScriptName) { return $false }
    $linesAfter = $origin.ScriptLineNumber - $Pipeline.Extent.StartLineNumber
    $linesAfter -gt 0 -or ($linesAfter -eq 0 -and $origin.OffsetInLine -ge $Pipeline.Extent.StartColumnNumber)
}

# A script block hides its last $? from its caller, and a remote session forgets it.
# So this adds a statement that keeps it, wherever the text can end.
function Add-StatusCapture([string] $Text, $Block) {
    if (-not $Block) { return $Text }
    $capture = '$PwshTerminal.Succeeded = $?'
    $Text = if ($Block.Unnamed) { "$Text`n`n$capture" } else { $Text.Insert($Block.Extent.EndOffset - 1, "`n$capture") }
    $returns = @($Block.FindAll({ $args[0] -is [Management.Automation.Language.ReturnStatementAst] -and -not $args[0].Pipeline }, $false))
    # From the last, so that the offsets of the others hold.
    for ($index = $returns.Count - 1; $index -ge 0; $index--) { $Text = $Text.Insert($returns[$index].Extent.StartOffset, "$capture; ") }
    $Text
}
