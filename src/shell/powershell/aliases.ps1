# An alias outranks a function, so the hooks stay in front of whatever the user defines later. Runs in the global scope.
$alias:prompt = 'Show-PwshTerminalPrompt'
$alias:PSConsoleHostReadLine = 'Read-PwshTerminalCommand'
& {
    foreach ($name in 'prompt', 'PSConsoleHostReadLine') {
        $alias = $ExecutionContext.InvokeCommand.GetCommand($name, 'Alias')
        $alias.Options = $alias.ResolvedCommand.Options = 'ReadOnly'
        # Prompts that wrap `(Get-Command prompt).ScriptBlock` expect a function.
        $body = [scriptblock]::Create("`$function:global:$name")
        $alias.psobject.Properties.Add([psscriptproperty]::new('ScriptBlock', $body))
    }
}
