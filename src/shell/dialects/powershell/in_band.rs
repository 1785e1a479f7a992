//! PowerShell through the terminal alone.

use base64::prelude::*;

use super::{
    ALIASES, PowerShell, SESSION, SESSION_DEFERRED, SHARED, SHARED_DEFERRED, one_line, private_module, quote,
    quote_each,
};
use crate::shell::dialects::{
    Dialect, UNIX_PAGERS,
    in_band::{InBand, InBandSettings, MAX_TYPED_LINE_BYTES},
};

const LOADER: &str = include_str!("in_band_loader.ps1");
const TRANSPORT: &str = include_str!("in_band.ps1");
/// Hooks that were loaded before, in a remote session that is entered again, have made these read-only.
const REMOVE_OLD_HOOKS: &str = "Remove-Item -Force -ErrorAction Ignore alias:prompt, alias:PSConsoleHostReadLine, \
    function:Show-PwshTerminalPrompt, function:Read-PwshTerminalCommand\n";
/// A character that Unicode never assigns. It wakes the hooks, and ends their own text.
const WAKE_SIGN: char = '\u{fdd0}';
/// The transport keeps back the keys after this until the hooks read them.
const WAIT_FOR_READER: char = '\0';

impl InBand for PowerShell {
    fn dialect(&self) -> &'static dyn Dialect {
        &Self::Core
    }

    fn loader(&self, InBandSettings { nonce, fenced, probe_word, .. }: &InBandSettings) -> String {
        let settings = format!(
            "$settings = @{{ Nonce = '{nonce}'; IsFenced = ${fenced}; ProbeWord = '{probe_word}'; HasProfile = $true\n\
             IsRemote = $Host.Name -ne 'ConsoleHost'; WakeKeys = [string[]] [char] 0xfdd0\n\
             Pagers = if ($env:OS -eq 'Windows_NT') {{ 'GIT_PAGER', 'GH_PAGER' }} else {{ '{}' }} }}",
            UNIX_PAGERS.join("', '")
        );
        let module = private_module(&[
            &settings,
            SHARED,
            SHARED_DEFERRED,
            SESSION,
            SESSION_DEFERRED,
            TRANSPORT,
            "Initialize-Transport",
        ]);
        let hooks = [REMOVE_OLD_HOOKS, ALIASES, &module].concat();
        let code = hooks.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
        let lines: String = code.flat_map(|line| ["#", line, "\r"]).collect();
        let line = one_line(LOADER).replace("PROBE_WORD", probe_word).replace("NONCE", nonce);
        format!(" {line}\r{WAIT_FOR_READER}{lines}#{WAKE_SIGN}")
    }

    fn request(&self, text: &str, _nonce: &str, editor: bool) -> String {
        let chunks = text.as_bytes().chunks(MAX_TYPED_LINE_BYTES / 4 * 3);
        let lines: Vec<String> = chunks.map(|chunk| BASE64_STANDARD.encode(chunk)).collect();
        let length: usize = lines.iter().map(String::len).sum();
        let lines: String = lines.iter().flat_map(|line| ["#", line, "\r"]).collect();
        format!("{WAKE_SIGN}{}{WAIT_FOR_READER}{lines}#{length}.", if editor { "" } else { "\r" })
    }

    fn script(&self, content: &str, args: &[String]) -> String {
        format!("& (Get-PwshTerminalScript {}){}", quote(content), quote_each(args))
    }

    fn read_file(&self, path: &str, max_bytes: usize) -> String {
        format!("Send-PwshTerminalFile {} {max_bytes}", quote(path))
    }

    fn write_file(&self, path: &str, bytes: &[u8], append: bool) -> String {
        let mode = if append { "Append" } else { "Create" };
        format!("Receive-PwshTerminalFile {} {mode} '{}'", quote(path), BASE64_STANDARD.encode(bytes))
    }
}
