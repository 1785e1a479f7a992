# Runs one command with no terminal, and exits as a session would report it. Part of a private module, as hooks.ps1 is.

$global:OutputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false)
if ($PSVersionTable.PSVersion -ge '7.2') { $PSStyle.OutputRendering = 'PlainText' }

$command = $null

# Gives the command as a script block for the global scope to run, or exits if it does not parse.
function Start-OneShot {
    $text = [IO.File]::ReadAllText("$($settings.Folder)/request")
    $parseErrors = $null
    $ast = [Management.Automation.Language.Parser]::ParseInput($text, [ref] $null, [ref] $parseErrors)
    if ($parseErrors) {
        [Console]::Error.WriteLine('ParserError: ' + [Management.Automation.ParseException]::new($parseErrors).Message)
        exit 1
    }
    $next = @{ Text = $text; IsAi = $true; Ast = $ast }
    $global:LASTEXITCODE = 0
    Enable-AiSettings
    Start-FailureWatch $next
    $script:command = $next
    Add-StatusCapture $text $ast.EndBlock
}

# A script block hides its last $? from its caller, so this adds a statement that keeps it wherever the text can end.
function Add-StatusCapture([string] $Text, $Block) {
    if (-not $Block) { return $Text }
    $capture = '$PwshTerminal.Succeeded = $?'
    $Text = if ($Block.Unnamed) { "$Text`n`n$capture" } else { $Text.Insert($Block.Extent.EndOffset - 1, "`n$capture") }
    $returns = @($Block.FindAll({ $args[0] -is [Management.Automation.Language.ReturnStatementAst] -and -not $args[0].Pipeline }, $false))
    # From the last, so that the offsets of the others hold.
    for ($index = $returns.Count - 1; $index -ge 0; $index--) { $Text = $Text.Insert($returns[$index].Extent.StartOffset, "$capture; ") }
    $Text
}

function Complete-OneShot($Succeeded) {
    $code = if ($Succeeded) { 0 } else { Get-FailureCode $command.Ast (Get-ProgramCode) @(Get-NewError $command) }
    if ($failures -and $code -eq 0) { [IO.File]::WriteAllText("$($settings.Folder)/warning", (Get-Warning)) }
    $Host.SetShouldExit($code)
}

# Nobody asks where a one-shot has moved to.
function Send-Directory { }

$global:PwshTerminal = @{ Start = ${function:Start-OneShot}; Complete = ${function:Complete-OneShot}; Succeeded = $true }
