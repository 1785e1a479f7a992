# The local transport: text passes between the hooks and the server through files in a private folder.

$folder = $settings['Folder']
$noteCount = 0
# What the server knows of the directory and the environment.
$reportedLocation = $reportedEnvironment = $null

# Runs once the hooks have loaded.
function Initialize-Transport {
    if ($settings['KeepsEnvironment']) { Restore-Environment }
    Enable-AiSettings
    # Unless a profile has run, both are as the server gave them.
    if ($settings['HasProfile']) { return }
    $script:reportedLocation = $global:PWD
    $script:reportedEnvironment = Get-EnvironmentText
}

# Undoes what the profile did to the variables that this shell was given, such as the PATH of a virtual environment.
function Restore-Environment {
    foreach ($pair in [IO.File]::ReadAllText("$folder/environment").Split([char] 0)) {
        $name, $value = $pair -split '(?<=.)=', 2
        if ($name) { [Environment]::SetEnvironmentVariable($name, $value) }
    }
    [IO.File]::Delete("$folder/environment")
}

# The AI's command, unless there is none or the server has withdrawn it: whoever creates `claim` first decides.
function Receive-Request {
    if ([IO.File]::Exists("$folder/claim")) { return }
    try { [IO.File]::Open("$folder/claim", 'CreateNew').Dispose() } catch { $global:Error.RemoveAt(0); return }
    New-Command ([IO.File]::ReadAllText("$folder/request")) $true
}

# Prints a command that the editor has not shown.
function Show-Request($Next) {
    if (-not $Next['IsShown']) { $console.WriteLine(($Next['Text'] -replace '[\x00-\x08\x0b-\x1f\x7f-\x9f]' -replace "`n", "`r`n")) }
}

function Clear-OwnHistory { Clear-History }

# Text for the command line, if any waits.
function Receive-Draft {
    if (-not [IO.File]::Exists("$folder/draft")) { return }
    [IO.File]::ReadAllText("$folder/draft")
    [IO.File]::Delete("$folder/draft")
}

# Gives the name by which a mark refers to the text. A full disk must not stop the mark.
function Send-Note($Text) {
    $script:noteCount++
    try { [IO.File]::WriteAllText("$folder/n$noteCount", $Text) } catch { $global:Error.RemoveAt(0) }
    "n$noteCount"
}

# Sends the directory and the environment, if either has changed.
function Send-WorkingState {
    $environment = Get-EnvironmentText
    if ($reportedLocation -eq $global:PWD -and $reportedEnvironment -ceq $environment) { return }
    $script:reportedLocation, $script:reportedEnvironment = $global:PWD, $environment
    $pairs = foreach ($pair in [Environment]::GetEnvironmentVariables().GetEnumerator()) { "$($pair.Key)=$($pair.Value)" }
    $directory = $ExecutionContext.SessionState.Path.CurrentFileSystemLocation.ProviderPath
    Send-Mark M (Send-Note "$directory`0$($pairs -join "`0")")
}

# Quick to make, and only for comparing.
function Get-EnvironmentText { [Environment]::GetEnvironmentVariables().Values -join "`0" }

# The server removes this file when it has seen the fence.
function Open-Fence { [IO.File]::WriteAllText("$folder/fence", '') }

function Test-FenceSeen { -not [IO.File]::Exists("$folder/fence") }

# What was typed for a program that never read it must not run at the prompt.
function Clear-Leftovers {
    if (-not [IO.File]::Exists("$folder/typed")) { return }
    [IO.File]::Delete("$folder/typed")
    Clear-Keys
}

# Whether the command was given input after its last Ctrl+C.
function Test-InputAfterInterrupt { [IO.File]::Exists("$folder/outlived") }

# run_script's command is `& (Get-SavedScript NAME) ARGUMENTS`.
# The server has put each script that this shell may run in a side file, beside one that holds its name.
${function:global:Get-SavedScript} = {
    param([string] $Name)
    $path = foreach ($file in [IO.Directory]::GetFiles($folder, 'script-*.name')) {
        if ([IO.File]::ReadAllText($file).Equals($Name)) { [IO.Path]::ChangeExtension($file, 'ps1') }
    }
    if (-not $path) { throw "the script $Name is not loaded in this shell; choose it in the page's Scripts panel" }
    Resolve-Script $path
}
