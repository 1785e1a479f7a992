# Turns the objects of the AI's commands into format records with every value whole.
#
# PowerShell's own formatter still picks each object's view and makes the text of its values. What loses values is the
# step after it, which fits them to the terminal's width and holds rows back to measure them. That step is replaced.

# A collection in a property shows this many items.
$maxItems = 100
# Left to choose, Format-Table takes at least this many of an object's properties, and may drop the rest.
$fewestTableColumns = 10
# Matches text in which the formatter may have given a nested value as its type's name, or as nothing.
$hiddenValue = 'System\.(\w+\[\]|Collections\.)|=[;}]'
# The same, or text in which it may have flattened a collection or cut it short, or rounded a number.
$shortenedValue = $hiddenValue + '|\{|(?<!\S)\W?\d+[.,]\d{2,3}(?!\S)'
$cutCollection = '(\u2026|\.\.\.)\}\z'
# Nested values can hold each other, so a cell shows at most this many levels and values.
$maxNestedLevels = 6
$maxNestedValues = 300

# Made by Initialize-Getters. They spare the copies that `.psobject` and `.pstypenames` make, a third of a row's time.
$getProperties = $getOwnMembers = $getTypeNames = $null

# The cmdlet behind Out-Default, which has no name of its own in a session.
function Get-DefaultFormatter {
    [Management.Automation.CmdletInfo]::new('Format-Default', [Microsoft.PowerShell.Commands.FormatDefaultCommand])
}

# Formats its input with $Cmdlet. A formatter keeps its first object's columns, so each new shape gets a new one.
function Format-Whole($Cmdlet, $Parameters) {
    begin {
        # Named properties or a named view are the same for every object.
        $isFixed = $Parameters['View'] -or ($Parameters['Property'] -and "$($Parameters['Property'])" -notmatch '\*')
        $formatter = $formatterShape = $columns = $null
        if (-not $getProperties) { Initialize-Getters }
    }
    process {
        $items = , $_
        if ($_ -is [Collections.IEnumerable] -and -not $Parameters['Expand'] -and (Test-Collection $_)) {
            $items = ([Collections.IEnumerable] $_).GetEnumerator()
        }
        foreach ($item in $items) {
            if ($null -eq $item) { continue }
            $shape = 'fixed'
            if ($item -is [IO.FileSystemInfo] -and -not $isFixed) {
                $shape = 'file or folder'
            } elseif (-not $isFixed) {
                $shape = $item.pstypenames[0]
                foreach ($property in $getProperties.Invoke($item)) { $shape += ',' + $property.Name }
            }
            if ($shape -ne $formatterShape) {
                if ($formatter) { $formatter.End() }
                $arguments = if (Test-DropsColumns $Cmdlet $Parameters $item) { $Parameters + @{ Property = '*' } } else { $Parameters }
                ($formatter = { & $Cmdlet @arguments }.GetSteppablePipeline()).Begin($true)
                $formatterShape = $shape
            }
            foreach ($record in $formatter.Process($item)) {
                $entry = $record.formatEntryInfo
                if ($record.shapeInfo) { $columns = $record.shapeInfo.tableColumnInfoList }
                $values = "$($entry.formatPropertyFieldList.propertyValue) $($entry.listViewFieldList.formatPropertyField.propertyValue)"
                if ($values -match $shortenedValue) { Restore-Entry $entry $columns $item }
                $record
            }
        }
    }
    end { if ($formatter) { $formatter.End() } }
}

function Initialize-Getters {
    $script:getOwnMembers = New-Getter 'InstanceMembers', 'Properties'
    $script:getTypeNames = New-Getter 'InternalTypeNames', 'TypeNames'
    $script:getProperties = New-Getter 'Properties'
}

# Reads the first of these properties that this PowerShell's PSObject has. The last is public, and so is always there.
function New-Getter($Names) {
    foreach ($name in $Names) {
        $property = [psobject].GetProperty($name, [Reflection.BindingFlags] 'Instance, Public, NonPublic')
        if ($property) { return [Delegate]::CreateDelegate([Func[psobject, object]], $property.GetMethod) }
    }
}

# Whether a formatter shows the elements in the object's place, which it does one level deep.
function Test-Collection($Item) {
    $Item -is [Collections.IDictionary] -or $null -ne [Management.Automation.LanguagePrimitives]::GetEnumerable($Item)
}

# Whether Format-Table would choose columns from all of an object's properties, and stop before the last.
function Test-DropsColumns($Cmdlet, $Parameters, $Item) {
    if ($Cmdlet -notlike '*Format-Table' -or $Parameters['Property'] -or $Parameters['View']) { return $false }
    $count = @($Item.psobject.Properties).Count
    if ($count -le $fewestTableColumns -or $Item.PSStandardMembers.DefaultDisplayPropertySet) { return $false }
    $columns = @(Microsoft.PowerShell.Utility\Format-Table -InputObject $Item)[0].shapeInfo.tableColumnInfoList
    # A view's columns have labels.
    $columns.Count -ge $fewestTableColumns -and $columns.Count -lt $count -and -not $columns[0].label
}

function Restore-Entry($Entry, $Columns, $Item) {
    foreach ($field in $Entry.listViewFieldList) {
        if ($field.formatPropertyField.propertyValue -match $shortenedValue) { Restore-Value $field.formatPropertyField $field $Item }
    }
    $index = 0
    foreach ($cell in $Entry.formatPropertyFieldList) {
        if ($cell.propertyValue -match $shortenedValue) { Restore-Value $cell $Columns[$index] $Item }
        $index++
    }
}

# Spells out nested values, says how many items a collection has left out, and gives a number its rounded digits back.
function Restore-Value($Field, $Column, $Item) {
    $text = $Field.propertyValue
    $name = if ($Column.propertyName) { $Column.propertyName } else { $Column.label }
    $value = $Item.$name
    if ($value -is [double] -or $value -is [single] -or $value -is [decimal]) {
        # A column with both a label and a property is the command's own, perhaps with a format that it asked for.
        if ($text -eq $value.ToString('F') -and -not ($Column.label -and $Column.propertyName)) { $Field.propertyValue = $value.ToString() }
    } elseif (($Column.propertyName -or $Item -is [Collections.DictionaryEntry]) -and (Test-Flattened $value $text)) {
        $Field.propertyValue = ConvertTo-NestedText $value 1 @{ Values = $maxNestedValues }
    } elseif ($value -is [Collections.IEnumerable] -and $value -isnot [string] -and $text -match $cutCollection) {
        $count = Get-Count $value
        $rest = if ($null -eq $count) { 'more' } elseif ($count -gt $global:FormatEnumerationLimit) { "$($count - $global:FormatEnumerationLimit) more" }
        if ($rest) { $Field.propertyValue = $text -replace $cutCollection, ", ... $rest}" }
    }
}

# Whether $Text, which the formatter made of $Value, has lost values or the bounds between them.
function Test-Flattened($Value, $Text) {
    if (-not (Test-Nested $Value)) { return $false }
    if ($Text -match $hiddenValue -or $Value -is [Collections.IDictionary]) { return $true }
    $looksLeft = $maxNestedValues
    foreach ($member in $Value) {
        if ($member -is [Collections.IEnumerable] -and $member -isnot [string] -and (Test-Nested $member)) { return $true }
        if (-not --$looksLeft) { break }
    }
    $false
}

function Test-Nested($Value) {
    $Value -is [Management.Automation.PSCustomObject] -or $Value -is [Collections.IDictionary] -or $Value -is [Collections.IList] -or
        ($Value -is [Collections.IEnumerable] -and $Value.GetType().Namespace -like 'System.Collections*' -and $null -ne (Get-Count $Value))
}

# Nothing for a lazy sequence, which may be endless.
function Get-Count($Items) {
    if ($Items -is [Collections.ICollection]) { $Items.get_Count() } else { $Items.psobject.Properties['Count'].Value }
}

# Gives `@{name=value; ...}` or `{item, ...}`, as PowerShell does for the first level. $Room counts the values still to show.
function ConvertTo-NestedText($Value, $Level, $Room) {
    $isLazy = $Value -is [Collections.IEnumerable] -and (Test-Collection $Value) -and $null -eq (Get-Count $Value)
    if (-not ($isLazy -or (Test-Nested $Value))) { return "$Value" }
    if ($Level -gt $maxNestedLevels) { return '...' }
    $isList = $Value -is [Collections.IEnumerable] -and $Value -isnot [Collections.IDictionary]
    $members = @(if ($isLazy) { Get-FirstItems $Value } elseif ($Value -is [Collections.IEnumerable]) { $Value.GetEnumerator() } else { $Value.psobject.Properties })
    $limit = $global:FormatEnumerationLimit
    $parts = [Collections.Generic.List[string]]::new()
    foreach ($member in $members) {
        if ($parts.Count -eq $limit -or $Room['Values'] -le 0) { break }
        $Room['Values']--
        if ($isList) {
            $parts.Add($(if ($null -eq $member) { '$null' } else { ConvertTo-NestedText $member ($Level + 1) $Room }))
        } else {
            $name = if ($Value -is [Collections.IDictionary]) { $member.Key } else { $member.Name }
            $parts.Add("$name=$(ConvertTo-NestedText $member.Value ($Level + 1) $Room)")
        }
    }
    if ($parts.Count -lt $members.Count) { $parts.Add($(if ($isLazy) { '... more' } else { "... $($members.Count - $parts.Count) more" })) }
    if ($isList) { "{$($parts -join ', ')}" } else { "@{$($parts -join '; ')}" }
}

# One more than a cell can show.
function Get-FirstItems($Sequence) {
    $count = 0
    foreach ($item in $Sequence) {
        , $item
        if (++$count -gt $maxNestedValues) { break }
    }
}
