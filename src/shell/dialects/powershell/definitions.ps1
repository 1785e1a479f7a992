# Tells the server which aliases and functions the session has, so that approvals judge a name by what it means here.

$reportedDefinitions = @()
# PowerShell's own functions. None is taken for a reader, so one that has been replaced gains nothing.
$standardFunctions = '^(cd[.\\~]+|[a-z]:|Clear-Host|help|mkdir|more|oss|Pause)$'

function Send-Definitions {
    # This runs at every prompt, and takes a tenth of the time of making the report.
    $definitions = @(
        foreach ($found in $ExecutionContext.InvokeCommand.GetCommands('*', 'Alias', $true)) { $found.Name; $found.Definition }
        foreach ($found in $ExecutionContext.InvokeCommand.GetCommands('*', 'Function, Filter', $true)) { $found.Name; $found.ScriptBlock }
    )
    if ([Linq.Enumerable]::SequenceEqual([object[]] $definitions, [object[]] $reportedDefinitions)) { return }
    $script:reportedDefinitions = $definitions
    $lines = foreach ($found in $ExecutionContext.InvokeCommand.GetCommands('*', 'Alias, Function, Filter', $true)) {
        if ($found.CommandType -eq 'Alias') { "alias $($found.Name)=$($found.Definition)"; continue }
        $module = $found.ScriptBlock.Module
        $isKnown = $module -eq $ExecutionContext.SessionState.Module -or $found.Name -match $standardFunctions -or
            "$($module.Path)" -like "$PSHOME*" -or ($env:SystemRoot -and "$($module.Path)" -like "$env:SystemRoot\System32\*")
        if (-not $isKnown) { "function $($found.Name)" }
    }
    $text = $lines -join "`n"
    Send-Mark M (Send-Note "$($ExecutionContext.SessionState.Path.CurrentFileSystemLocation.ProviderPath)`0__pt_definitions=$text")
}
