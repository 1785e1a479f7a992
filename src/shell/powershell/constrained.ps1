# The hooks under constrained language, which allows cmdlets but no .NET calls. Given $dir, $nonce, $fenced and $pagers.
$global:PwshTerminal = @{ Dir = $dir; Nonce = $nonce; Fenced = $fenced; Notes = 0; Running = $true }
$env:PWSH_TERMINAL_NOTICE = 'PowerShell runs in constrained language mode. Commands and exit codes work; ' +
    'line editing in the tab, hidden_input for Read-Host, and $? and $LASTEXITCODE from the command before do not.'
foreach ($name in $pagers) { Set-Item "env:$name" cat }
Remove-Module PSReadLine -ErrorAction Ignore

function global:Write-PwshTerminalMark([string] $Kind, [string] $Fields, [string] $Note) {
    $state = $global:PwshTerminal
    if ($Note) {
        $state.Notes++
        Set-Content -LiteralPath "$($state.Dir)/n$($state.Notes)" -Value $Note -Encoding UTF8 -NoNewline
        $Fields += ";n$($state.Notes)"
    }
    if ($state.Fenced -and $Kind -ne 'B') {
        Set-Content -LiteralPath "$($state.Dir)/fence" -Value ''
        Write-Host -NoNewline "~$($state.Nonce)~"
        for ($tries = 0; $tries -lt 5000 -and (Test-Path -LiteralPath "$($state.Dir)/fence"); $tries++) { Start-Sleep -Milliseconds 1 }
        Write-Host -NoNewline "`r$([char]27)[K"
    }
    Write-Host -NoNewline "$([char]27)]133;$Kind;$($state.Nonce);$Fields$([char]27)\"
}

function global:Show-PwshTerminalPrompt {
    $succeeded = $?
    $state = $global:PwshTerminal
    if ($state.Running -and $MyInvocation.HistoryId -lt 0 -and -not $NestedPromptLevel) {
        if ($state.ContainsKey('Succeeded')) { $succeeded = $state.Succeeded }
        $last = Get-History -Count 1
        $program = Get-Variable LASTEXITCODE -Scope Global -ValueOnly -ErrorAction Ignore
        $code = if ($succeeded) { 0 } elseif ($last -and $last.ExecutionStatus -eq 'Stopped') { 130 } elseif ($program) { $program } else { 1 }
        $pairs = Get-ChildItem env: | ForEach-Object { "$($_.Name)=$($_.Value)" }
        Write-PwshTerminalMark D $code ("$((Get-Location -PSProvider FileSystem).ProviderPath)`0" + ($pairs -join "`0"))
        $state.Running = $false
    }
    & $function:global:prompt
}

function global:PSConsoleHostReadLine {
    $state = $global:PwshTerminal
    if ($state.Running) { return Read-Host }
    Write-PwshTerminalMark B e
    $line = Read-Host
    $request = "$($state.Dir)/request"
    $isAis = Test-Path -LiteralPath $request
    if (-not $isAis -and -not "$line".Trim()) { return '' }
    $global:LASTEXITCODE = 0
    $state.Remove('Succeeded')
    $state.Running = $true
    if (-not $isAis) {
        Write-PwshTerminalMark C p $line
        return $line
    }
    $text = Get-Content -LiteralPath $request -Raw -Encoding UTF8
    Remove-Item -LiteralPath $request
    Write-Host $text
    Write-PwshTerminalMark C a $line
    # Invoke-Expression refuses unfinished text where the host would wait for more. The first call only parses.
    $state.Text = $text
    $state.Succeeded = $false
    'Invoke-Expression "if (0) {`n$($PwshTerminal.Text)`n}" -ErrorAction Stop; ' +
        'if ($?) { Invoke-Expression ($PwshTerminal.Text + "`n`n" + ''$PwshTerminal.Succeeded = $?'') }'
}

function global:Get-SavedScript { Join-Path $global:PwshTerminal.Dir script.ps1 }
Set-Alias prompt Show-PwshTerminalPrompt -Scope Global -Option ReadOnly
