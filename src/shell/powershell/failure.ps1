# The exit code of a command whose last statement failed. Shared by the hooks and by one-shot runs.
# $Program is the code that a program or script set during it (0 if none), $Failure its newest error record.
function Get-FailureCode($Ast, [int] $Program, $Failure) {
    if ($Program -eq 0) { return 1 }
    if ($Failure -isnot [Management.Automation.ErrorRecord]) { return $Program }
    if ($Failure.FullyQualifiedErrorId -match '^(NativeCommandError|ProgramExitedWithNonZeroCode)') { return $Program }

    # Both happened. The error counts only if it stands in the last pipeline of the command's own text.
    $place = $Failure.InvocationInfo
    if (-not $place -or $place.ScriptName -or -not $Ast.EndBlock) { return $Program }
    $last = $Ast.EndBlock
    foreach ($node in $last.FindAll({ $args[0] -is [Management.Automation.Language.PipelineBaseAst] }, $false)) {
        if ($last -eq $Ast.EndBlock -or $node.Extent.StartOffset -ge $last.Extent.EndOffset) { $last = $node }
    }
    $lines = $place.ScriptLineNumber - $last.Extent.StartLineNumber
    if ($lines -gt 0 -or ($lines -eq 0 -and $place.OffsetInLine -ge $last.Extent.StartColumnNumber)) { return 1 }
    $Program
}
