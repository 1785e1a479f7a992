# Parses text for the server, and runs none of it. All of this is ASCII and fits 5.1.
#
# A request is a line with the text's length in UTF-16 units, and then the text. A reply is fields that each end in NUL,
# and then an empty field. The first reply has each default alias and its command. Each later one has the first parse
# error or `ok`, and then for each node, parents first: `KIND PARENT START END DETAIL`.
$ErrorActionPreference = 'Stop'
$utf8 = [Text.UTF8Encoding]::new($false)
$requests = [IO.StreamReader]::new([Console]::OpenStandardInput(), $utf8, $false)
$replies = [IO.StreamWriter]::new([Console]::OpenStandardOutput(), $utf8, 65536)
$everyNode = [Func[Management.Automation.Language.Ast, bool]] { $true }

foreach ($alias in Get-Alias) { $replies.Write("$($alias.Name)`0$($alias.Definition)`0") }
$replies.Write("`0")
$replies.Flush()

while ($length = $requests.ReadLine()) {
    $characters = [char[]]::new([int] $length)
    if ($characters.Length) { $null = $requests.ReadBlock($characters, 0, $characters.Length) }
    $faults = $null
    $root = [Management.Automation.Language.Parser]::ParseInput([string]::new($characters), [ref] $null, [ref] $faults)
    $replies.Write($(if ($faults) { "$($faults[0].ErrorId)`0" } else { "ok`0" }))
    $indexes = [Collections.Generic.Dictionary[object, int]]::new()
    foreach ($node in $root.FindAll($everyNode, $true)) {
        $kind = $node.GetType().Name
        $detail = switch ($kind) {
            StringConstantExpressionAst { $node.Value.Replace("`0", ' ') }
            CommandParameterAst { $node.ParameterName }
            VariableExpressionAst { $node.VariablePath.UserPath }
            BinaryExpressionAst { $node.Operator }
            UnaryExpressionAst { $node.TokenKind }
            MemberExpressionAst { $node.Static }
            InvokeMemberExpressionAst { $node.Static }
            TypeExpressionAst { $node.TypeName.FullName }
            TypeConstraintAst { $node.TypeName.FullName }
        }
        $parent = 0
        if ($node.Parent) { $null = $indexes.TryGetValue($node.Parent, [ref] $parent) }
        $indexes[$node] = $indexes.Count
        $extent = $node.Extent
        $replies.Write("$kind $parent $($extent.StartOffset) $($extent.EndOffset) $detail`0")
    }
    $replies.Write("`0")
    $replies.Flush()
}
