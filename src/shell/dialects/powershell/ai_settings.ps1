# What differs while the AI's commands run: no pager, no progress bar, and the stand-ins in objects.ps1.
# It holds from the AI's command until the person's next one. Whatever a command has changed meanwhile stays changed.

# Wide enough for any table that Out-String is given, yet 5.1 pads lines to it.
$outStringWidth = 1024

$personSettings = $null  # the values to put back, while the AI's are in force

# Functions outrank the cmdlets of their names.
$overrides = @{
    'Out-Default' = $writeObjects
    'Out-Host' = $writeObjects
    'Format-Table' = $formatObjects
    'Format-List' = $formatObjects
    # The host erases a progress bar by blanking its rows, along with whatever a program has printed there.
    'Write-Progress' = { }
}

function Enable-AiSettings {
    $script:lastHeading = $null
    if (-not $personSettings) { Switch-ToAiSettings }
    # For each command, since scripts often end by setting it to Continue.
    $global:ProgressPreference = 'SilentlyContinue'
}

function Switch-ToAiSettings {
    $script:personSettings = @{ Progress = $global:ProgressPreference; ItemLimit = $global:FormatEnumerationLimit }
    $provider = $ExecutionContext.SessionState.PSVariable
    foreach ($name in $settings['Pagers']) {
        $personSettings[$name] = $provider.GetValue("env:$name")
        $provider.Set("env:$name", 'cat')
    }
    # A function of the user's own stays in charge.
    foreach ($name in $overrides.Keys) {
        if (-not $provider.GetValue("function:global:$name")) { $provider.Set("function:global:$name", $overrides[$name]) }
    }
    if ($global:FormatEnumerationLimit -ge 0 -and $global:FormatEnumerationLimit -lt $maxItems) { $global:FormatEnumerationLimit = $maxItems }
    if ($null -ne $global:PSDefaultParameterValues -and -not $global:PSDefaultParameterValues['Out-String:Width']) {
        $global:PSDefaultParameterValues['Out-String:Width'] = $outStringWidth
    }
}

function Disable-AiSettings {
    if (-not $personSettings) { return }
    $saved, $script:personSettings = $personSettings, $null
    foreach ($name in $settings['Pagers']) {
        if ([Environment]::GetEnvironmentVariable($name) -cne 'cat') { continue }
        [Environment]::SetEnvironmentVariable($name, $(if ($saved[$name]) { $saved[$name] } else { [NullString]::Value }))
    }
    foreach ($name in $overrides.Keys) {
        if ($ExecutionContext.SessionState.PSVariable.GetValue("function:global:$name") -ne $overrides[$name]) { continue }
        $ExecutionContext.InvokeProvider.Item.Remove("function:$name", $false)
    }
    if ($global:ProgressPreference -eq 'SilentlyContinue') { $global:ProgressPreference = $saved.Progress }
    if ($global:FormatEnumerationLimit -eq $maxItems) { $global:FormatEnumerationLimit = $saved.ItemLimit }
    if ($global:PSDefaultParameterValues -and $global:PSDefaultParameterValues['Out-String:Width'] -eq $outStringWidth) {
        $global:PSDefaultParameterValues.Remove('Out-String:Width')
    }
}
