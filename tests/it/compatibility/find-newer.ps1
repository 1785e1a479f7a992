# Prints `file:line: text` for each thing in the given scripts that Windows PowerShell 5.1 lacks or misreads.
using namespace System.Management.Automation.Language
$ErrorActionPreference = 'Stop'

$operators = 'AndAnd', 'OrOr', 'QuestionMark', 'QuestionQuestion', 'QuestionQuestionEquals', 'QuestionDot', 'QuestionLBracket', 'Clean'
$variables = 'IsWindows', 'IsLinux', 'IsMacOS', 'IsCoreCLR', 'PSStyle', 'EnabledExperimentalFeatures'
$commands = 'Get-Error', 'Get-Uptime', 'Join-String', 'Remove-Alias', 'Test-Json', 'Switch-Process', 'Start-ThreadJob',
    'Get-ExperimentalFeature', 'ConvertFrom-Markdown', 'ConvertTo-CliXml', 'ConvertFrom-CliXml'
$parameters = 'Parallel', 'AsByteStream', 'AsHashtable', 'AdditionalChildPath', 'MaskInput', 'LeafBase', 'ProgressAction',
    'FollowSymlink', 'NoEmphasis', 'PredictionSource', 'PredictionViewStyle'
# Of PowerShell 6 and later, of .NET since the Framework, and of PSReadLine since 2.0.
$members = 'ProcessPath', 'ProcessId', 'IsWindows', 'IsLinux', 'IsMacOS', 'ReplaceLineEndings', 'GetRelativePath',
    'GetCursorPosition', 'TrimEndingDirectorySeparator', 'ToHexString', 'Latin1', 'CleanBlock', 'PredictionSource'
$types = '(^|\.)(PSStyle|semver|SemanticVersion|Platform|PipelineChainAst|TernaryExpressionAst|NativeCommandExitException)$'

function Test-NewerToken([Token] $Token) {
    $Token.Kind -in $operators -or
    ($Token.Kind -eq 'Number' -and $Token.Text -match '^0b|(u|ul|y|s|n)([kmgtp]b)?$') -or
    ($Token.Kind -in 'StringExpandable', 'HereStringExpandable' -and $Token.Text -cmatch '(?<!`)(``)*`(e|u\{)')
}

function Test-NewerNode([Ast] $Node) {
    if ($Node -is [VariableExpressionAst]) { return ($Node.VariablePath.UserPath -replace '^global:') -in $variables }
    if ($Node -is [CommandParameterAst]) { return $Node.ParameterName -in $parameters }
    if ($Node -is [MemberExpressionAst]) { return $Node.Member.Extent.Text -in $members }
    if ($Node -is [TypeExpressionAst] -or $Node -is [TypeConstraintAst]) { return $Node.TypeName.FullName -match $types }
    if ($Node -is [StringConstantExpressionAst]) { return $Node.Value -match '^utf8(No)?BOM$' }
    if ($Node -is [PipelineAst]) { return $Node.Background }
    if ($Node -isnot [CommandAst]) { return $false }
    $name = $Node.GetCommandName() -replace '.*\\'
    $isPositional = -not $Node.CommandElements.Where({ $_ -is [CommandParameterAst] })
    $name -in $commands -or ($name -eq 'Join-Path' -and $isPositional -and $Node.CommandElements.Count -gt 3)
}

# What stands under a test of the version may be newer.
function Test-Guarded([Ast] $Node) {
    for (; $Node; $Node = $Node.Parent) {
        if ($Node -is [IfStatementAst] -and $Node.Clauses[0].Item1.Extent.Text -match 'PSVersionTable') { return $true }
    }
    $false
}

foreach ($path in $args) {
    $tokens = $faults = $null
    $tree = [Parser]::ParseFile($path, [ref] $tokens, [ref] $faults)
    $found = @($faults) + $tokens.Where({ Test-NewerToken $_ }) +
        $tree.FindAll({ (Test-NewerNode $args[0]) -and -not (Test-Guarded $args[0]) }, $true)
    $name = Split-Path -Leaf $path
    foreach ($place in $found.Extent) { "${name}:$($place.StartLineNumber): $($place.Text)" }
    foreach ($line in Select-String -LiteralPath $path -CaseSensitive '[^\x00-\x7f]') { "${name}:$($line.LineNumber): not ASCII" }
}
