//! PowerShell 7 and Windows PowerShell 5.1.

use std::{fs, io, path::Path};

use super::{Dialect, EDITOR_KEY, Hooks, PAGERS, REQUEST_FILE, ScriptCall};
use crate::platform::{self, Launch};

const FAILURE: &str = include_str!("failure.ps1");
const HOOKS: &str = concat!(include_str!("hooks.ps1"), include_str!("occasional.ps1"), include_str!("commands.ps1"));
const ALIASES: &str = include_str!("aliases.ps1");
const CONSTRAINED: &str = include_str!("constrained.ps1");
const ONE_SHOT: &str = include_str!("one_shot.ps1");

/// The key that wakes PSReadLine, and the names of it and of `EDITOR_KEY` there. On Unix, .NET would take an escape sequence that arrives
/// while it asks for the cursor's position for the answer. So it is a character that Unicode never assigns.
const KEY: &str = if platform::IS_WINDOWS { EDITOR_KEY } else { "\u{fdd0}" };
const CHORD: &str =
    if platform::IS_WINDOWS { "'Ctrl+Alt+Shift+F12'" } else { "'Ctrl+Alt+Shift+F12', [string] [char] 0xfdd0" };

/// Whether the hooks sleep for a millisecond after the AI's command. On Windows that would be fifteen.
const YIELDS: bool = !platform::IS_WINDOWS;

/// 5.1 reads a file without one as ANSI.
const BOM: &str = "\u{feff}";

pub enum PowerShell {
    Core,
    Windows,
}

impl PowerShell {
    /// Runs `script` as text, which no execution policy gates, or `constrained` where .NET calls are forbidden.
    fn bootstrap(&self, launch: &mut Launch, dir: &Path, script: &str, constrained: &str) -> io::Result<()> {
        if let Self::Windows = self {
            platform::drop_core_modules(&mut launch.env);
        }
        let (full, limited) = (dir.join("hooks"), dir.join("hooks-constrained"));
        fs::write(&full, format!("{BOM}{script}"))?;
        fs::write(&limited, format!("{BOM}{constrained}"))?;
        let command = format!(
            "if ($ExecutionContext.SessionState.LanguageMode -eq 'FullLanguage') \
             {{ . ([scriptblock]::Create([IO.File]::ReadAllText({}))) }} \
             else {{ Invoke-Expression (Get-Content -Raw -LiteralPath {}) }}",
            quote_path(&full),
            quote_path(&limited),
        );
        launch.args.extend(["-Command".into(), command.into()]);
        Ok(())
    }
}

impl Dialect for PowerShell {
    fn name(&self) -> &'static str {
        match self {
            Self::Core => "pwsh",
            Self::Windows => "powershell",
        }
    }

    fn guide(&self) -> &'static str {
        match self {
            Self::Core => "PowerShell 7 (pwsh)",
            Self::Windows => {
                "Windows PowerShell 5.1 (no &&, ||, ?? or ternary; give -Encoding UTF8 when reading and writing files)"
            }
        }
    }

    fn interactive(&self, launch: &mut Launch, hooks: &Hooks) -> io::Result<()> {
        launch.args.extend(["-NoLogo".into(), "-NoExit".into()]);
        if !hooks.startup.load_profile {
            launch.args.push("-NoProfile".into());
        }
        let given = format!(
            "$dir = {}; $nonce = '{}'; $fenced = ${}; $yields = ${YIELDS}; \
             $pagers = '{}'; $chord = [string[]] ({CHORD})",
            quote_path(hooks.dir),
            hooks.nonce,
            hooks.startup.fenced,
            PAGERS.join("', '"),
        );
        // A profile may set pagers of its own, so then the hooks do this.
        let unpaged = if hooks.startup.load_profile { "$null".into() } else { hide_pagers(launch) };
        // New-Module would take several times as long.
        let module = format!(
            ". ([psmoduleinfo]::new($true)) {{\n{given}; $unpaged = {unpaged}\n{FAILURE}\n{HOOKS}\n}}\n{ALIASES}"
        );
        self.bootstrap(launch, hooks.dir, &module, &format!("& {{\n{given}\n{CONSTRAINED}\n}}"))
    }

    fn one_shot(&self, launch: &mut Launch, dir: &Path, command: &str) -> io::Result<()> {
        fs::write(dir.join(REQUEST_FILE), command)?;
        launch.args.extend(["-NoLogo", "-NoProfile", "-NonInteractive", "-OutputFormat", "Text"].map(Into::into));
        let script = format!("$dir = {}\n{FAILURE}\n{ONE_SHOT}", quote_path(dir));
        let constrained =
            format!("{command}\n\nif (-not $?) {{ exit $(if ($LASTEXITCODE) {{ $LASTEXITCODE }} else {{ 1 }}) }}");
        self.bootstrap(launch, dir, &script, &constrained)
    }

    fn wake(&self, editor: bool) -> &'static str {
        if editor { KEY } else { "\r" }
    }

    fn reports_typing(&self, _editor: bool) -> bool {
        true
    }

    fn script(&self, name: &str, content: &str, args: &[String]) -> anyhow::Result<ScriptCall> {
        let args: String = args.iter().map(|arg| format!(" {}", quote(arg))).collect();
        Ok(ScriptCall {
            command: format!("& (Get-SavedScript {}){args}", quote(name)),
            name: name.to_owned(),
            extension: "ps1",
            content: format!("{BOM}{content}"),
        })
    }
}

/// Gives the user's own pagers, as a hash table.
fn hide_pagers(launch: &mut Launch) -> String {
    let hide = |name: &&str| {
        let own = launch.env.insert(name.into(), "cat".into()).unwrap_or_default();
        format!("{name} = {};", quote(&own.to_string_lossy()))
    };
    format!("@{{ {} }}", PAGERS.iter().map(hide).collect::<String>())
}

fn quote_path(path: &Path) -> String {
    quote(&path.to_string_lossy())
}

/// PowerShell takes the typographic single quotes for quotes too.
fn quote(text: &str) -> String {
    let mut quoted = String::from('\'');
    for character in text.chars() {
        if matches!(character, '\'' | '\u{2018}'..='\u{201b}') {
            quoted.push(character);
        }
        quoted.push(character);
    }
    quoted + "'"
}
