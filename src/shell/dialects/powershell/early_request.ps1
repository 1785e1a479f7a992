# Takes a command that waits for a new shell before PSReadLine starts, which would add a quarter to its wait.

# Says that the shell is ready while the host has yet to draw its first prompt, which with no profile asks nothing.
function Send-EarlyReady {
    if ($settings['HasProfile'] -or -not $function:global:PSConsoleHostReadLine) { return }
    # This also turns the terminal's echo off, which would show the server's key.
    $null = [Console]::KeyAvailable
    $script:mayHaveEarlyRequest = $true
    Send-Mark B k
}

# Takes the AI's command if it is there already. Its key is taken with it, and any other keys are the person's draft.
function Receive-EarlyRequest {
    $script:mayHaveEarlyRequest = $false
    if (-not ([Console]::KeyAvailable -and ($script:request = Receive-Request))) { return Import-DeferredFunctions }
    $keys = while ([Console]::KeyAvailable) { [Console]::ReadKey($true).KeyChar }
    # Of several keys, -ne gives those that differ.
    if ($keys -ne $wakeSign) { $request['Draft'] = -join $keys -replace '[\p{Cc}\p{Cn}]' }
}
