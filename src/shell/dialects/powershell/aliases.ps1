# An alias outranks a function, so the hooks stay in front of whatever the user defines later. Runs in the global scope.
$alias:prompt = 'Show-PwshTerminalPrompt'
$alias:PSConsoleHostReadLine = 'Read-PwshTerminalCommand'
