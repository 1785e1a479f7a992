# Typed as one line, less these comments, with its words in capitals filled in. It reads the hooks, which the server types
# as lines that start with `#`. In a remote session the host's hooks take this line, as remote_sessions.ps1 does.
if ('PROBE_WORD' -and $Host.Name -eq 'ConsoleHost') { . ([scriptblock]::Create((& {
    [Console]::Write("$([char] 27)]133;R;NONCE$([char] 7)$([char] 27)[?25h");
    $keys = while (($key = [Console]::ReadKey($true).KeyChar) -ne [char] 0xfdd0) { $key };
    -join $keys -replace '(\A|[\r\n])#', "`n"
}))) }
