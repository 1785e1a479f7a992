#Requires -Version 7.4
# Prints the licences of all that is built into the program for a target: the page's libraries, and the crates.
param([Parameter(Mandatory)] [string] $Target)
$ErrorActionPreference = 'Stop'
$PSNativeCommandUseErrorActionPreference = $true

$rule = '=' * 100
"pwsh-terminal includes the software below, the Rust standard library (MIT OR Apache-2.0) and SQLite (public domain).`n"
Get-Content -Raw "$PSScriptRoot/../static/vendor/LICENSES.txt"

$options = '--locked', '--all-features'
$used = cargo tree @options --target $Target --edges normal,no-proc-macro --prefix none --format '{p}'
$used = $used -replace ' \(.*'
$metadata = cargo metadata @options --filter-platform $Target --format-version 1 | ConvertFrom-Json -AsHashtable
foreach ($crate in $metadata.packages.Where{ $_.source -and "$($_.name) v$($_.version)" -in $used }) {
    $files = Get-ChildItem -LiteralPath (Split-Path $crate.manifest_path) |
        Where-Object Name -Match '^(LICEN[CS]E|COPYING|COPYRIGHT|NOTICE|UNLICENSE)' |
        Get-ChildItem -Recurse -File
    if (-not $files -and -not $crate.license) { throw "$($crate.name) names no licence" }
    "$rule`n$($crate.name) $($crate.version) ($($crate.license))`n$($crate.repository)`n$rule`n"
    if ($files) {
        $files | Get-Content -Raw
    } else {
        "This crate ships no licence file. Its authors: $(($crate.authors -join ', '), 'see its repository' -ne '' -join '; ')`n"
    }
}
