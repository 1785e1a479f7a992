# Prints the errors of the AI's commands: as PowerShell does, and then the causes that it leaves out.

# Inner exceptions can form a long chain, or a wide tree.
$maxCauses = 10

function Write-ErrorRecord($Record) {
    # A line of a program's redirected stderr is no failure, though 5.1 would print it as one.
    if ($Record.FullyQualifiedErrorId -match $stderrErrorId) { return $ui.WriteLine($Record.Exception.Message) }
    $Record | Microsoft.PowerShell.Core\Out-Default
    foreach ($cause in Get-Cause $Record) { $ui.WriteErrorLine("Caused by: $cause") }
    $batchFile = Get-AllowedBatchFile $Record
    if ($batchFile) { $ui.WriteErrorLine("The execution policy does not apply to $batchFile, so run that instead.") }
    if (-not $command) { return }
    $command['ShowedError'] = $true
    # An error that the command only shows, as `$Error[0]` does, is not a new failure.
    if ($Record.FullyQualifiedErrorId -notmatch $programErrorId -and (Test-NewError $command)) {
        Add-Failure "an error was written ($(Limit-Text "$Record"))"
    }
}

function Test-NewError($Running) {
    $global:Error.Count -and -not [object]::ReferenceEquals($global:Error[0], $Running['PreviousError'])
}

# The messages of the record's exception and of those inside it, but for any that is already shown.
function Get-Cause($Record) {
    $shown = "$Record"
    $pending = [Collections.Queue]::new(@(Get-Exception $Record))
    for ($count = 0; $pending.Count -and $count -le $maxCauses; $count++) {
        $exception = $pending.Dequeue()
        $message = "$($exception.Message)".Trim()
        if (-not $shown.Contains($message)) { $message; $shown += $message }
        $inner = if ($exception -is [AggregateException]) { $exception.InnerExceptions } else { $exception.InnerException }
        foreach ($next in $inner) { $pending.Enqueue($next) }
    }
}

# The record of an error that ended the command holds a stand-in with only the message. $Error has the exception itself.
function Get-Exception($Record) {
    if ($Record.Exception -isnot [Management.Automation.ParentContainsErrorRecordException] -or -not $global:Error.Count) { return $Record.Exception }
    $newest = if ($global:Error[0] -is [Exception]) { $global:Error[0] } else { $global:Error[0].Exception }
    if ($newest.Message -eq $Record.Exception.Message) { $newest } else { $Record.Exception }
}

# Windows PowerShell picks npm.ps1 over the npm.cmd beside it, and its default policy then refuses to run it.
function Get-AllowedBatchFile($Record) {
    if ($Record.CategoryInfo.Category -ne 'SecurityError') { return }
    if ($Record.Exception.Message -notmatch '([^\\/]+)\.ps1\b') { return }
    $name = "$($Matches[1]).cmd"
    if ($ExecutionContext.InvokeCommand.GetCommand($name, 'Application')) { $name }
}
