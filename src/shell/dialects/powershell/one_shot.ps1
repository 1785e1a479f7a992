# Runs one command with no terminal, and exits as a session would report it. Part of a private module, as hooks.ps1 is.

$global:OutputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false)
if ($PSVersionTable.PSVersion -ge '7.2') { $PSStyle.OutputRendering = 'PlainText' }

# Gives the text for the global scope to run, or exits if the command does not parse.
function Start-OneShot {
    $next = New-Command ([IO.File]::ReadAllText("$($settings['Folder'])/request")) $true
    if ($next['ParseErrors']) {
        [Console]::Error.WriteLine((Get-ParseErrorText $next))
        exit 1
    }
    $global:LASTEXITCODE = 0
    Enable-AiSettings
    Start-FailureWatch $next
    $script:command = $next
    Add-StatusCapture $next['Text'] $next['Ast'].EndBlock
}

function Complete-OneShot($Succeeded) {
    $code = if ($Succeeded) { 0 } else { Get-FailureCode $command['Ast'] (Get-ProgramCode) @(Get-NewError $command) }
    if ($failures -and $code -eq 0) { [IO.File]::WriteAllText("$($settings['Folder'])/warning", (Get-Warning)) }
    $Host.SetShouldExit($code)
}

# Nobody asks where a one-shot has moved to.
function Send-Directory { }

$global:PwshTerminal = @{ Start = ${function:Start-OneShot}; Complete = ${function:Complete-OneShot}; Succeeded = $true }
