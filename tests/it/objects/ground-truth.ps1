# Get-Truth gives the text of each value that PowerShell's own default view has for each object in its input.
# It formats each object alone and with no width, so nothing can be dropped or cut.
function Get-Truth {
    process {
        $formatter = [Management.Automation.CmdletInfo]::new('Format-Default', [Microsoft.PowerShell.Commands.FormatDefaultCommand])
        foreach ($entry in ($_ | & $formatter).formatEntryInfo) { Get-Leaf $entry }
    }
}

function Get-Leaf($Node) {
    if ($null -eq $Node) { return }
    "$($Node.text)$($Node.propertyValue)" -replace '\x1b\[[0-9;]*m|(\u2026|\.\.\.)\}$' -split '\r?\n' | ForEach-Object Trim | Where-Object { $_ }
    foreach ($child in @($Node.formatPropertyFieldList) + $Node.listViewFieldList + $Node.formatPropertyField + $Node.formatValueList) {
        Get-Leaf $child
    }
}

# Copies each object's values to the file `truth` just before it goes on to the screen.
function Show-Recorded([scriptblock] $Command) {
    $objects = @(& $Command)
    [IO.File]::WriteAllLines("$PWD/truth", [string[]] @($objects | Get-Truth))
    $objects
}
