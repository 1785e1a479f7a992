# Tells the server which aliases and functions the session has, so that approvals judge a name by what it means here.

$reportedDefinitions = $null
# PowerShell's own functions. None is taken for a reader, so one that has been replaced gains nothing.
$standardFunctions = '^(cd[.\\~]+|[a-z]:|Clear-Host|help|mkdir|more|oss|Pause)$'

function Send-Definitions {
    $lines = foreach ($found in $ExecutionContext.InvokeCommand.GetCommands('*', 'Alias, Function, Filter', $true)) {
        if ($found.CommandType -eq 'Alias') { "alias $($found.Name)=$($found.Definition)"; continue }
        $module = $found.ScriptBlock.Module
        $isKnown = $module -eq $ExecutionContext.SessionState.Module -or $found.Name -match $standardFunctions -or
            "$($module.Path)" -like "$PSHOME*" -or ($env:SystemRoot -and "$($module.Path)" -like "$env:SystemRoot\System32\*")
        if (-not $isKnown) { "function $($found.Name)" }
    }
    $text = $lines -join "`n"
    if ($text -ceq $reportedDefinitions) { return }
    $script:reportedDefinitions = $text
    Send-Mark M (Send-Note "$($ExecutionContext.SessionState.Path.CurrentFileSystemLocation.ProviderPath)`0__pt_definitions=$text")
}
