# Prints format records, each as it comes, so that objects keep their order among all other output.
#
# A layout is a hash table that describes one run of records: its Columns, its Group's title, and once a row has come,
# its RowFormat and Heading.

# A column is padded to its label or first value, but no further than this: padding costs a model tokens.
$maxColumnWidth = 20
# Columns do not always line up, so an empty cell needs a sign.
$emptyCell = '-'
# What in a value could erase or overwrite its row: a carriage return, a backspace, and any escape but a colour's or a link's.
$loneReturn = '\r(?!\n)'
$activeEscape = '\x1b(?!\[[\d;:]*m|\]8;|\\)'
$erasingControl = "$loneReturn|\x08|$activeEscape"

$lastHeading = $null  # what the rows printed last stand under
$plainTable = $null   # the layout of the last row printed, if its columns are just its object's properties

# Prints the records in its input. One Format-* can run inside another's pipeline, so layouts form a stack.
function Write-Record {
    begin { $layout = @{} }
    process {
        $entry = $_.formatEntryInfo
        $fields = $entry.formatPropertyFieldList
        $script:plainTable = $null
        if ($null -ne $fields) {
            $cells = @($fields.propertyValue)
            if ($cells -contains '') { $cells = $cells -replace '\A\z', $emptyCell }
            if (-not $layout.RowFormat) { Initialize-Table $layout $cells }
            if ($layout.Heading -cne $lastHeading) { Write-Heading $layout.Heading }
            $row = ($layout.RowFormat -f $cells).Replace("`n", "`n  ")
            if ($row -match $erasingControl) { $row = ConvertTo-Visible $row }
            $ui.WriteLine($row)
            if ($layout.PropertyNames) { $script:plainTable = $layout }
        } elseif ($null -ne $entry.text) {
            $ui.WriteLine($entry.text)
        } elseif ($null -ne $entry.listViewFieldList) {
            Write-List $layout $entry.listViewFieldList
        } elseif ($null -ne $entry) {
            Write-Custom $layout $entry
        } elseif ($_.pstypenames[0] -like '*.FormatEndData') {
            if ($layout.Outer) { $layout = $layout.Outer }
        } else {
            if ($_.pstypenames[0] -like '*.FormatStartData') { $layout = @{ Outer = $layout } }
            Update-Layout $layout $_
        }
    }
}

# For the records that start or end a run or a group.
function Update-Layout($Layout, $Record) {
    if ($Record.shapeInfo) { $Layout.Columns, $Layout.HidesHeader = $Record.shapeInfo.tableColumnInfoList, $Record.shapeInfo.hideHeader }
    $Layout.Group = if ($Record.groupingEntry) { (ConvertTo-Text $Record.groupingEntry).Trim() }
    $Layout.RowFormat = $null
}

function Initialize-Table($Layout, $FirstCells) {
    $labels = @(foreach ($column in $Layout.Columns) { if ($column.label) { $column.label -replace '\s*\n\s*', ' ' } else { "$($column.propertyName)" } })
    $last = $FirstCells.Count - 1
    $slots = foreach ($index in 0..$last) {
        $width = [Math]::Min([Math]::Max("$($labels[$index])".Length, $FirstCells[$index].Length), $maxColumnWidth)
        if ($index -lt $last) { "{$index,-$width}" } else { "{$index}" }
    }
    $Layout.RowFormat = $slots -join '  '
    $header = if ($labels -and -not $Layout.HidesHeader) { $Layout.RowFormat -f $labels; $Layout.RowFormat -f @($labels -replace '.', '-') }
    if (-not "$($Layout.Columns.label)".Trim()) { $Layout.PropertyNames = ($labels -join ',') + ',' }
    $Layout.Heading = @($Layout.Group; $header) -match '\S' -join [Environment]::NewLine
}

# A blank line parts it from the table or list before.
function Write-Heading([string] $Heading) {
    if ($null -ne $lastHeading) { $ui.WriteLine() }
    if ($Heading) { $ui.WriteLine($Heading) }
    $script:lastHeading = $Heading
}

# For a wide or a custom view.
function Write-Custom($Layout, $Entry) {
    $text = if ($Entry.formatPropertyField) { $Entry.formatPropertyField.propertyValue } else { (ConvertTo-Text $Entry).TrimEnd() }
    if (-not $text) { return }
    if ($Layout.Group -and $Layout.Group -cne $lastHeading) { Write-Heading $Layout.Group }
    $ui.WriteLine((ConvertTo-Visible $text))
}

function Write-List($Layout, $Fields) {
    if ($Layout.Group -and $Layout.Group -cne $lastHeading) { Write-Heading $Layout.Group } elseif ($null -ne $lastHeading) { $ui.WriteLine() }
    $script:lastHeading = "$($Layout.Group)"
    $lines = foreach ($field in $Fields) {
        $label = if ($field.label) { $field.label } else { $field.propertyName }
        "$label : $($field.formatPropertyField.propertyValue)".Replace("`n", "`n  ")
    }
    $ui.WriteLine((ConvertTo-Visible ($lines -join [Environment]::NewLine)))
}

function ConvertTo-Visible($Text) { $Text -replace $loneReturn, '`r' -replace '\x08', '`b' -replace $activeEscape, '`e' }

# The text of a custom view, such as a help page's or a match's: a tree of texts, values, line ends and indented frames.
function ConvertTo-Text($Entry) {
    $text = -join @(foreach ($part in $Entry.formatValueList) {
            if ($null -ne $part.formatValueList) { ConvertTo-Text $part }
            elseif ($part.pstypenames[0] -like '*.FormatNewLine') { [Environment]::NewLine }
            else { "$($part.text)$($part.propertyValue)" }
        })
    $indent = $Entry.frameInfo.leftIndentation
    if ($indent) { $text -replace '(?m)^(?=[^\r\n])', (' ' * $indent) } else { $text }
}
