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

# A script block hides its last $? from its caller, so take that down wherever the text can end.
$PwshTerminal.Block = & {
    $text, $note = $PwshTerminal.Text, '$PwshTerminal.Succeeded = $?'
    $block = $PwshTerminal.Ast.EndBlock
    if ($block) {
        $text = if ($block.Unnamed) { "$text`n`n$note" } else { $text.Insert($block.Extent.EndOffset - 1, "`n$note") }
        $returns = @($block.FindAll({ $args[0] -is [Management.Automation.Language.ReturnStatementAst] -and -not $args[0].Pipeline }, $false))
        for ($n = $returns.Count - 1; $n -ge 0; $n--) { $text = $text.Insert($returns[$n].Extent.StartOffset, "$note; ") }
    }
    [scriptblock]::Create($text)
}
Remove-Variable dir, faults
$global:LASTEXITCODE = 0
# From a script of one line, which Write-Error does not quote.
. ([scriptblock]::Create('. $PwshTerminal.Block'))
Set-StrictMode -Off
# `exit` would drop a table that is still being formatted.
$Host.SetShouldExit($(if ($PwshTerminal.Succeeded) { 0 } else { Get-FailureCode $PwshTerminal.Ast $LASTEXITCODE $Error[0] }))
