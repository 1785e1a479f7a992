# Runs the file `request` in $dir, and exits as the terminal would report it.
$global:OutputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false)
$global:ProgressPreference = 'SilentlyContinue'
if ($PSVersionTable.PSVersion -ge '7.2') { $PSStyle.OutputRendering = 'PlainText' }

$PwshTerminal = @{ Text = [IO.File]::ReadAllText("$dir/request"); Succeeded = $true }
$faults = $null
$PwshTerminal.Ast = [Management.Automation.Language.Parser]::ParseInput($PwshTerminal.Text, [ref] $null, [ref] $faults)
if ($faults) {
    [Console]::Error.WriteLine('ParserError: ' + [Management.Automation.ParseException]::new($faults).Message)
    exit 1
}
Remove-Variable dir, faults
$global:LASTEXITCODE = 0
. ([scriptblock]::Create($PwshTerminal.Text + "`n`n" + '$PwshTerminal.Succeeded = $?'))
Set-StrictMode -Off
# `exit` would drop a table that is still being formatted.
$Host.SetShouldExit($(if ($PwshTerminal.Succeeded) { 0 } else { Get-FailureCode $PwshTerminal.Ast $LASTEXITCODE $Error[0] }))
