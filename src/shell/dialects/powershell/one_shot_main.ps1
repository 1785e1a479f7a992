# Runs a one-shot's command in the global scope, after one_shot.ps1 has loaded.
$PwshTerminal.Block = [scriptblock]::Create((& $PwshTerminal.Start))
# The host chose its Out-Default before ours existed, so pipe to ours as the host would.
# The call stands in a script of one line, which Write-Error does not quote.
. ([scriptblock]::Create('. $PwshTerminal.Block 2>&1 | Out-Default'))
& $PwshTerminal.Complete $PwshTerminal.Succeeded
