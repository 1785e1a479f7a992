# run_script's command is `& (Get-SavedScript NAME) ARGUMENTS`.
# The server has put each script that this shell may run in a side file, beside one that holds its name.

${function:global:Get-SavedScript} = {
    param([string] $Name)
    $path = foreach ($file in [IO.Directory]::GetFiles($folder, 'script-*.name')) {
        if ([IO.File]::ReadAllText($file).Equals($Name)) { [IO.Path]::ChangeExtension($file, 'ps1') }
    }
    if (-not $path) { throw "the script $Name is not loaded in this shell; choose it in the page's Scripts panel" }
    if ([Environment]::OSVersion.Platform -ne 'Win32NT' -or (Get-ExecutionPolicy) -notin 'Restricted', 'AllSigned') { return $path }
    $script:savedScript = $path
    { Invoke-InChildShell $savedScript $args }
}

# Where the policy forbids script files, the text runs as a command. It does so in a child shell, so that `exit` ends only that.
function Invoke-InChildShell([string] $Path, [string[]] $Arguments) {
    $file, $rest = foreach ($text in @($Path) + $Arguments) {
        "'" + [Management.Automation.Language.CodeGeneration]::EscapeSingleQuotedStringContent($text) + "'"
    }
    # A variable carries any text, which 5.1's quoting of a program's arguments does not.
    $env:PWSH_TERMINAL_SCRIPT = "& ([scriptblock]::Create([IO.File]::ReadAllText($file))) $rest"
    $shell = [Diagnostics.Process]::GetCurrentProcess().MainModule.FileName
    try {
        & $shell -NoProfile -Command '. ([scriptblock]::Create($env:PWSH_TERMINAL_SCRIPT))'
    } finally { $env:PWSH_TERMINAL_SCRIPT = $null }
    if ($command) { $command.KnownCode = $global:LASTEXITCODE }
}
