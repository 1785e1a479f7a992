# The commands that the hooks' module adds to the session.

# No terminal mode shows that Read-Host hides its input, and only Linux shows that it waits.
${function:global:Read-Host} = {
    [CmdletBinding()]
    param([Parameter(Position = 0, ValueFromRemainingArguments = $true)] $Prompt, [switch] $AsSecureString, [switch] $MaskInput)
    $console.Write("$mark;I;$nonce;$(if ($AsSecureString -or $MaskInput) { 'h' } else { 'v' })$end")
    try { Microsoft.PowerShell.Utility\Read-Host @PSBoundParameters } finally { $console.Write("$mark;I;$nonce;x$end") }
}

# What run_script calls. Where the policy forbids script files, the text runs in a child shell, so that `exit` ends only it.
${function:global:Get-SavedScript} = {
    param([string] $Name)
    $script:path = foreach ($file in [IO.Directory]::GetFiles($dir, 'script-*.name')) {
        if ([IO.File]::ReadAllText($file) -ceq $Name) { $file -replace 'name$', 'ps1' }
    }
    if ([Environment]::OSVersion.Platform -ne 'Win32NT' -or (Get-ExecutionPolicy) -notin 'Restricted', 'AllSigned') { return $path }
    {
        $quoted = foreach ($text in @($path) + $args) {
            "'" + [Management.Automation.Language.CodeGeneration]::EscapeSingleQuotedStringContent($text) + "'"
        }
        $file, $rest = $quoted
        $env:PWSH_TERMINAL_SCRIPT = "& ([scriptblock]::Create([IO.File]::ReadAllText($file))) $rest"
        & ([Diagnostics.Process]::GetCurrentProcess().MainModule.FileName) -NoProfile -Command '. ([scriptblock]::Create($env:PWSH_TERMINAL_SCRIPT))'
        $script:knownCode = $global:LASTEXITCODE
        $env:PWSH_TERMINAL_SCRIPT = $null
    }
}
