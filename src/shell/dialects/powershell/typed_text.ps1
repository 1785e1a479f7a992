# Reads text that the server types. PSReadLine keeps keys that are typed ahead to itself, and .NET drops them when it asks
# for the cursor's position. So the server types nothing long until the mark R says that these functions are reading.

# The server's key in band, on every system. It also ends the text of the hooks.
$wakeSign = [char] 64976  # U+FDD0. The first hexadecimal number is slow to parse.
# If nothing follows R, the key was meant for a shell inside this one that has gone.
$maxTypingDelaySeconds = 10

# Gives the keys up to $End, or nothing if the server types none or presses Ctrl+C.
function Read-TypedText([string] $Nonce, [char] $End) {
    Send-Mark R $null $Nonce
    $deadline = [datetime]::UtcNow.AddSeconds($maxTypingDelaySeconds)
    while (-not [Console]::KeyAvailable) {
        if ([datetime]::UtcNow -gt $deadline) { return }
        [Threading.Thread]::Sleep(1)
    }
    $keys = while (($key = [Console]::ReadKey($true).KeyChar) -ne $End) {
        if ($key -eq [char] 3) { return }
        if ($key -eq $wakeSign) { Send-Mark R $null $Nonce } else { $key }
    }
    -join $keys
}

# A request is lines of `#` and base64, then `#`, the length of all the base64, and a full stop.
function Read-TypedRequest([string] $Nonce) {
    $typed = Read-TypedText $Nonce '.'
    if ($null -eq $typed) { return Send-Mark B $(if ($editor) { 'k' } else { 'e' }) $Nonce }
    $lengthAt = $typed.LastIndexOf([char] '#')
    $encoded = $typed.Substring(0, [Math]::Max($lengthAt, 0)) -replace '[#\r\n]'
    if ($typed.Substring($lengthAt + 1) -ne "$($encoded.Length)" -or $encoded -match '[^A-Za-z0-9+/=]') {
        return "throw 'the command was damaged on its way, so it was not run'"
    }
    [Text.Encoding]::UTF8.GetString([Convert]::FromBase64String($encoded))
}
