# Stands in for the cmdlets that print and format objects, while the AI's commands run.
# formatting.ps1 makes format records of the objects, and layout.ps1 prints those.

# Each call of $writeObjects sets its own of these. A steppable pipeline works only while the scope that made it lasts.
$objectPrinter = $null  # for objects
$recordPrinter = $null  # for the records of a Format-* that the command called
$lastTypeName = $null   # of the custom object that $objectPrinter took last

# Stands in for Out-Default, which gets each object and error of a command as it is written. Programs keep the terminal,
# since PowerShell goes by the name. It has no begin or end block, which would change $?.
#
# A function call costs as much as a bare console spends on a row, so the work for each object is in process blocks.
$writeObjects = {
    param($InputObject)
    process {
        $succeeded = $?
        $item = $_
        if ($null -eq $item) { $item = $InputObject }
        $line = $null
        if ($item -is [string] -or $item -is [int]) {
            $line = "$item"
        } elseif ($plainTable -and $lastTypeName -and $item -is [Management.Automation.PSCustomObject] -and $getTypeNames.Invoke($item)[0] -eq $lastTypeName) {
            # One more row of simple values needs no formatter, which halves its time. The first row has imported the deferred functions.
            $names = ''
            $cells = foreach ($property in $getOwnMembers.Invoke($item)) {
                $value = $property.Value
                if ($value -is [IFormattable] -or $value -is [bool] -or ($value -is [string] -and $value)) {
                    $names += $property.Name + ','
                    $value
                } else { $names += '?' }
            }
            if ($names -eq $plainTable.PropertyNames) {
                $line = ($plainTable.RowFormat -f $cells).Replace("`n", "`n  ")
                if ($line -match $erasingControl) { $line = ConvertTo-Visible $line }
            }
        }

        if ($deferredFunctions -and $null -eq $line) { Import-DeferredFunctions }
        if ($null -ne $line) {
            $ui.WriteLine($line)
        } elseif ($item -is [Management.Automation.ErrorRecord]) {
            Write-ErrorRecord $item
        } elseif ($item -is [Management.Automation.InformationalRecord] -or $item -is [Management.Automation.InformationRecord]) {
            $item | Microsoft.PowerShell.Core\Out-Default
        } elseif ($null -ne $item -and $item.pstypenames[0] -like '*Microsoft.PowerShell.Commands.Internal.Format.*') {
            if (-not $recordPrinter) { ($recordPrinter = { Write-Record }.GetSteppablePipeline()).Begin($true) }
            $recordPrinter.Process($item)
            $lastTypeName = $null
        } elseif ($null -ne $item) {
            if (-not $objectPrinter) {
                ($objectPrinter = { Format-Whole (Get-DefaultFormatter) @{} | Write-Record }.GetSteppablePipeline()).Begin($true)
            }
            $objectPrinter.Process($item)
            $lastTypeName = if ($item -is [Management.Automation.PSCustomObject]) { $item.pstypenames[0] }
        }
        # This is $clearSuccess, which would hide the failure from the command if it were called.
        if (-not $succeeded) { Microsoft.PowerShell.Core\Get-History -Id 2147483647 -ErrorAction Ignore }
    }
}

# Stands in for Format-Table and Format-List, whose records no longer hold the objects that they came from.
$formatObjects = {
    [CmdletBinding()]
    param(
        [Parameter(Position = 0)] [object[]] $Property, [Parameter(ValueFromPipeline = $true)] [psobject] $InputObject,
        [string[]] $ExcludeProperty, $GroupBy, [string] $View, [string] $Expand, [switch] $AutoSize, [switch] $Wrap,
        [switch] $HideTableHeaders, [switch] $RepeatHeader, [switch] $ShowError, [switch] $DisplayError, [switch] $Force
    )
    begin {
        Import-DeferredFunctions
        $parameters = @{} + $PSBoundParameters
        $parameters.Remove('InputObject')
        $cmdlet = "Microsoft.PowerShell.Utility\$($MyInvocation.MyCommand.Name)"
        $pipeline = { Format-Whole $cmdlet $parameters }.GetSteppablePipeline()
        $pipeline.Begin($true)
    }
    process {
        # The records go on outside `try`, which would also catch a later command's `throw`, or the stop of `select -First`.
        $records = try { $pipeline.Process($InputObject) } catch { $PSCmdlet.ThrowTerminatingError($_) }
        $records
    }
    end { $pipeline.End() }
}
