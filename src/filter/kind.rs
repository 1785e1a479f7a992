//! The kind of a command, which picks its line threshold.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommandKind {
    Test,
    Install,
    SystemInfo,
    Network,
    FileListing,
    FileViewing,
    LogSearch,
    Generic,
}

/// A program and its verb come first; the bound keeps a pasted script from costing anything.
pub const MAX_COMMAND_BYTES: usize = 4096;

impl CommandKind {
    /// The kind that the statements of `command` share, changes of directory aside; else `Generic`.
    pub fn of(command: &str) -> CommandKind {
        if command.len() > MAX_COMMAND_BYTES {
            return CommandKind::Generic;
        }
        let command = command.to_ascii_lowercase().replace("&&", ";").replace("||", ";");
        let mut kinds = command.split([';', '\n']).filter_map(of_statement);
        let first = kinds.next().unwrap_or(CommandKind::Generic);
        if kinds.all(|kind| kind == first) { first } else { CommandKind::Generic }
    }
}

/// The last stage of a pipeline that has a kind decides: `npm test | Select-String x` is a search.
fn of_statement(statement: &str) -> Option<CommandKind> {
    statement
        .rsplit('|')
        .filter_map(of_stage)
        .reduce(|last, earlier| if last == CommandKind::Generic { earlier } else { last })
}

fn of_stage(stage: &str) -> Option<CommandKind> {
    let mut words = stage.split_whitespace().filter(|word| !word.starts_with('-') && !word.contains('=')).map(stem);
    let launcher = |word: &&str| matches!(*word, "&" | "sudo" | "npx" | "python" | "python3" | "py" | "uv" | "run");
    let program = words.find(|word| !launcher(word))?;
    let verb = words.find(|word| !launcher(word)).unwrap_or_default();
    Some(match program {
        "cd" | "set-location" | "pushd" | "popd" | "push-location" | "pop-location" => return None,
        "cat" | "type" | "gc" | "get-content" | "head" | "tail" | "more" | "less" | "sed" | "bat" => {
            CommandKind::FileViewing
        }
        "ls" | "dir" | "gci" | "get-childitem" | "tree" | "find" | "fd" | "du" => CommandKind::FileListing,
        "grep" | "rg" | "sls" | "select-string" | "findstr" | "journalctl" | "dmesg" | "get-winevent"
        | "get-eventlog" => CommandKind::LogSearch,
        "ps" | "gps" | "get-process" | "get-service" | "get-computerinfo" | "get-ciminstance" | "get-wmiobject"
        | "systeminfo" | "tasklist" | "systemctl" | "df" | "free" | "uname" | "lscpu" => CommandKind::SystemInfo,
        "ping" | "curl" | "wget" | "iwr" | "irm" | "invoke-webrequest" | "invoke-restmethod" | "ipconfig" | "ip"
        | "ifconfig" | "netstat" | "ss" | "nslookup" | "dig" | "tracert" | "traceroute" | "test-connection"
        | "test-netconnection" | "resolve-dnsname" => CommandKind::Network,
        _ if program.starts_with("get-net") => CommandKind::Network,
        "pytest" | "invoke-pester" | "jest" | "vitest" => CommandKind::Test,
        "install-module" | "install-package" | "install-psresource" | "update-module" => CommandKind::Install,
        "npm" | "pnpm" | "yarn" | "bun" | "pip" | "pip3" | "pipx" | "poetry" | "conda" | "cargo" | "go" | "dotnet"
        | "nuget" | "gem" | "bundle" | "composer" | "apt" | "apt-get" | "dnf" | "yum" | "brew" | "winget" | "choco"
        | "scoop" | "make" | "mvn" | "gradle" | "gradlew" => match verb {
            "test" => CommandKind::Test,
            "install" | "i" | "ci" | "add" | "restore" | "update" | "upgrade" => CommandKind::Install,
            _ => CommandKind::Generic,
        },
        _ => CommandKind::Generic,
    })
}

/// `.\venv\Scripts\pip.exe` is `pip`.
pub fn stem(word: &str) -> &str {
    let name = word.trim_matches(['"', '\'']).rsplit(['/', '\\']).next().unwrap_or(word);
    [".exe", ".cmd", ".bat"].iter().find_map(|extension| name.strip_suffix(extension)).unwrap_or(name)
}
