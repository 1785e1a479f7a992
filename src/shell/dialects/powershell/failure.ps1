# The exit code of a command whose last statement failed. Shared by the hooks and by one-shot runs.
# $Program is the code that a program or script set during it (0 if none), $Failure its newest error record.
function Get-FailureCode($Ast, [int] $Program, $Failure) {
    if ($Program -eq 0) { return 1 }
    if (-not $Ast.EndBlock) { return $Program }
    $last = $Ast.EndBlock
    foreach ($node in $last.FindAll({ $args[0] -is [Management.Automation.Language.PipelineBaseAst] }, $false)) {
        if ($last -eq $Ast.EndBlock -or $node.Extent.StartOffset -ge $last.Extent.EndOffset) { $last = $node }
    }
    if ("$($last.Operator)" -eq 'OrOr') { $last = $last.RhsPipeline }

    # Where the last pipeline surely ran, its commands tell whose failure it is.
    $kinds = @(foreach ($element in $last.PipelineElements) {
            $name = if ($element -is [Management.Automation.Language.CommandAst]) { $element.GetCommandName() }
            $command = if ($name) { $ExecutionContext.InvokeCommand.GetCommand($name, 'All') }
            if ($command.ResolvedCommand) { "$($command.ResolvedCommand.CommandType)" } else { "$($command.CommandType)" }
        })
    $statement = @($Ast.EndBlock.Statements)[-1]
    if ($last -eq $statement -or $last -eq $statement.RhsPipeline) {
        if ($kinds -contains 'Application') { return $Program }
        if ($kinds.Count -and -not @($kinds -ne 'Cmdlet').Count) { return 1 }
    }

    # Otherwise an error counts only if it stands in the last pipeline of the command's own text.
    if ($Failure -isnot [Management.Automation.ErrorRecord]) { return $Program }
    if ($Failure.FullyQualifiedErrorId -match '^(NativeCommandError|ProgramExitedWithNonZeroCode)') { return $Program }
    $place = $Failure.InvocationInfo
    if (-not $place -or $place.ScriptName) { return $Program }
    $lines = $place.ScriptLineNumber - $last.Extent.StartLineNumber
    if ($lines -gt 0 -or ($lines -eq 0 -and $place.OffsetInLine -ge $last.Extent.StartColumnNumber)) { return 1 }
    $Program
}
