#Requires -Version 7.4
# Copies the ConPTY that winpty-rs fetched when it was built. An exe with the `winpty` feature needs it in its folder.
param(
    [Parameter(Mandatory)] [ValidateSet('debug', 'release')] [string] $From,
    [Parameter(Mandatory)] [string[]] $To
)
$ErrorActionPreference = 'Stop'
$PSNativeCommandUseErrorActionPreference = $true

$packages = (cargo metadata --locked --format-version 1 --features winpty | ConvertFrom-Json -AsHashtable).packages
$fetched = Join-Path (Split-Path $packages.Where{ $_.name -eq 'winpty-rs' }.manifest_path) target $From
foreach ($folder in $To) {
    Copy-Item "$fetched/conpty.dll", "$fetched/OpenConsole.exe" $folder
}
