#Requires -Version 7.4
# Packs the program built for this machine into an archive, an npm package and a .mcpb bundle in target/dist.
# It tries the bundle.
# It needs `mcpb` from npm. On Windows it needs the `winpty` feature, and ConPTY's licence files in target/conpty.
param(
    [string] $Tag,
    [ValidateSet('debug', 'release')] [string] $From = 'release'
)
$ErrorActionPreference = 'Stop'
$PSNativeCommandUseErrorActionPreference = $true
Set-Location "$PSScriptRoot/.."

$version = (cargo metadata --no-deps --format-version 1 | ConvertFrom-Json -AsHashtable).packages[0].version
if ($Tag -and $Tag -ne "v$version") { throw "the tag is $Tag, but Cargo.toml has version $version" }
$target = rustc --print host-tuple
$name = "pwsh-terminal-$version-$target"
$exe = $IsWindows ? 'pwsh-terminal.exe' : 'pwsh-terminal'
$stage = "target/stage/$name"

Get-Item target/stage, target/dist -ErrorAction Ignore | Remove-Item -Recurse -Force
$null = New-Item -ItemType Directory $stage, target/dist
Copy-Item "target/$From/$exe", LICENSE, README.md, config.yaml, docs $stage -Recurse
& "$PSScriptRoot/Get-Licenses.ps1" -Target $target | Set-Content "$stage/THIRD-PARTY-LICENSES.txt"
if ($IsWindows) {
    & "$PSScriptRoot/Copy-ConPty.ps1" -From $From -To $stage
    Get-Content target/conpty/LICENSE, target/conpty/NOTICE.md | Set-Content "$stage/CONPTY-LICENSES.txt"
    Compress-Archive $stage "target/dist/$name.zip"
} else {
    tar -czf "target/dist/$name.tar.gz" -C target/stage $name
}
node "$PSScriptRoot/npm/pack.js" target/dist $stage

$manifest = Get-Content -Raw "$PSScriptRoot/manifest.json" | ConvertFrom-Json
$manifest.version = $version
$manifest.server.entry_point = $exe
# Elsewhere the manifest starts the program through sh, which restores the mode that Claude Desktop drops in unpacking.
if ($IsWindows) {
    $manifest.server.mcp_config.command = '${__dirname}/' + $exe
    $manifest.server.mcp_config.args = @('mcp')
}
$manifest.compatibility.platforms = @($IsWindows ? 'win32' : $IsMacOS ? 'darwin' : 'linux')
$manifest | ConvertTo-Json -Depth 10 | Set-Content "$stage/manifest.json"
mcpb validate "$stage/manifest.json"
mcpb pack $stage "target/dist/$name.mcpb"

mcpb unpack "target/dist/$name.mcpb" target/stage/unpacked
$env:PWSH_TERMINAL_HOME = "$PWD/target/stage/home"
& "target/stage/unpacked/$exe" doctor
