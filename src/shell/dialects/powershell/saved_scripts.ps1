# Runs a saved script whatever the execution policy.

# Gives what to call for the script in this file.
function Resolve-Script([string] $Path) {
    if ([Environment]::OSVersion.Platform -ne 'Win32NT' -or (Get-ExecutionPolicy) -notin 'Restricted', 'AllSigned') { return $Path }
    $script:savedScript = $Path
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
    if ($command) { $command['KnownCode'] = $global:LASTEXITCODE }
}
