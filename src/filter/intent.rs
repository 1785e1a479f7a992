//! What a command's text says about its output: whether it asks to see something, or only makes a log.

use std::sync::LazyLock;

use regex::Regex;

use super::kind::{CommandKind, MAX_COMMAND_BYTES, stem};

/// What a command, a pipeline or one program in it prints. Of several statements, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Intent {
    /// Next to nothing of its own: it is quiet, or passes its input on.
    Nothing,
    /// An unknown program's output.
    Unknown,
    /// A file, a diff, matches or a listing.
    Content,
    /// The same, unless it turns out to read like a log.
    ContentOrLog,
    /// A log, the output of a build, or the end of something.
    Log,
}

/// Words that come before the program without changing what it prints.
const PREFIXES: &str = "& . ! sudo time timeout nice env command exec xargs npx call if then else elif do while until \
    return";
const QUIET: &str = "cd set-location sl pushd popd push-location pop-location echo printf write-host write-output \
    export set unset source mkdir new-item cp copy-item mv move-item rm remove-item touch chmod test [ [[ true sleep \
    start-sleep pwd get-location date get-date wc which read for foreach in done fi esac try catch finally elseif \
    import-module test-path join-path resolve-path measure-object measure {}";
const FILTERS: &str = "sort sort-object uniq get-unique tr cut column tee tee-object where where-object ? % \
    foreach-object select select-object group-object format-table ft format-list fl format-wide out-string out-host \
    convertfrom-json convertfrom-csv";
const FILE_READERS: &str = "cat type gc get-content more less bat batcat nl zcat xzcat bzcat import-csv sort cut iconv \
    paste expand fold";
/// These show a part of their input that the command chose, even if the input is a log.
const SELECTORS: &str = "head sed awk jq yq grep egrep fgrep zgrep rg ag ack sls select-string findstr select-xml \
    xxd od hexdump format-hex strings base64 convertto-json convertto-csv convertto-xml objdump readelf nm";
const LISTERS: &str = "diff fc comp cmp comm compare-object compare ls dir gci tree find fd du eza ps gps gsv gcm gm \
    tasklist systeminfo netstat ss lsof printenv man help curl irm invoke-restmethod locate stat df zipinfo";
const LOG_READERS: &str = "tail tac journalctl dmesg get-winevent get-eventlog";
const BUILD_TOOLS: &str = "make cmake ninja msbuild cargo go dotnet mvn gradle gradlew npm pnpm yarn tsc gcc g++ clang";
const GIT_VERBS: &str = "diff show log blame grep status ls-files ls-tree cat-file branch tag reflog shortlog stash";
/// As in `pip list`, `kubectl get`, `docker inspect` and `gh pr diff`.
const LISTING_VERBS: &str = "list ls tree freeze show view diff get describe inspect ps images search query help";

/// An operator that ends a simple command, a comment, or a word, such as a quoted string or the `{}` of `find -exec`.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"\d?>&\d|\{\}|&&|\|\||[|;\n(){}]|#[^\n]*|(?:'[^']*'|"[^"]*"|\$\{[^}]*\}|[^\s|;(){}'"])+"#)
        .expect("the pattern is valid")
});
/// A word that looks like a file's name or pattern, and is no variable's member.
static FILE_NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"[\s='"(][\w*./\\:-]*[\w*]\.[a-z]\w*"#).expect("the pattern is valid"));
/// PowerShell's `$lines=gc a.py`, whose command is a word of its own once there are spaces.
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(\$\w+)=").expect("the pattern is valid"));
static LOG_FILE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\.log([.\-]?\d[\d\-]*)?(\.gz)?$|^/var/log/|nohup\.out$").expect("the pattern is valid")
});

impl Intent {
    pub fn of(command: &str) -> Intent {
        if command.len() > MAX_COMMAND_BYTES {
            return Intent::Unknown;
        }
        let command = ASSIGNMENT.replace_all(command, "$1 = ").to_ascii_lowercase();
        let mentioned: Vec<&str> = FILE_NAME.find_iter(&command).map(|name| name.as_str()).collect();
        // The pipelines that are open: the innermost last, and before it those whose brackets it is in.
        let (mut pipelines, mut statements, mut words) = (vec![Intent::Nothing], Vec::new(), Vec::new());
        for token in TOKEN.find_iter(&command).map(|token| token.as_str()).chain([";"]) {
            if !matches!(token, "|" | ";" | "\n" | "&&" | "||" | "(" | "{" | ")" | "}") {
                words.extend((!token.starts_with('#')).then_some(token));
                continue;
            }
            let pipeline = stage(&std::mem::take(&mut words), pipelines.pop().unwrap_or(Intent::Nothing), &mentioned);
            match token {
                "|" => pipelines.push(pipeline),
                "(" | "{" => pipelines.extend([pipeline, Intent::Nothing]),
                ")" | "}" => {
                    let outer = pipelines.pop().unwrap_or(Intent::Nothing);
                    pipelines.push(outer.max(pipeline));
                }
                _ => {
                    statements.push(pipeline);
                    pipelines.push(Intent::Nothing);
                }
            }
        }
        statements.extend(pipelines);
        match statements.iter().copied().max().unwrap_or(Intent::Nothing) {
            Intent::Content if statements.contains(&Intent::Unknown) => Intent::ContentOrLog,
            intent => intent,
        }
    }
}

fn is_in(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}

/// What a pipeline prints once the simple command `words` has been added to it. The files `mentioned` anywhere in the
/// command stand in for a path that is worked out as it runs.
fn stage(words: &[&str], input: Intent, mentioned: &[&str]) -> Intent {
    let is_prefix = |word: &str| is_in(PREFIXES, word) || word.starts_with('-') || word.contains('=');
    let is_assigned = |at: usize| words.get(at + 1) == Some(&"=");
    let is_time_limit = |at: usize| at > 0 && words[at - 1] == "timeout";
    let is_program = |&at: &usize| !is_prefix(words[at]) && !is_assigned(at) && !is_time_limit(at);
    let Some(start) = (0..words.len()).find(is_program) else { return input };
    let (program, arguments) = (stem(words[start]), &words[start + 1..]);
    let has = |flags: &str| arguments.iter().any(|word| is_in(flags, word.split(':').next().unwrap_or(word)));
    let operands: Vec<&str> =
        arguments.iter().copied().filter(|word| !word.starts_with('-') && !word.contains('>')).collect();
    let verb_is_in = |list, within| operands.iter().take(within).any(|verb| is_in(list, verb));
    match program {
        _ if has("> >>") || is_in("out-null out-file set-content add-content", program) => Intent::Nothing,
        // `tail -n +100` asks for the text from line 100 on.
        "tail" if arguments.iter().any(|word| word.trim_start_matches("-n").starts_with('+')) => Intent::Content,
        "gc" | "get-content" | "cat" | "type" | "select" | "select-object" if has("-tail -last -wait") => Intent::Log,
        "gc" | "get-content" | "cat" | "type" | "select" | "select-object" if has("-totalcount -head -first") => {
            Intent::Content
        }
        _ if is_in(LOG_READERS, program) => Intent::Log,
        _ if is_in(FILE_READERS, program) && input == Intent::Nothing => {
            let is_literal = |word: &&str| word.contains('.') || !word.trim_start_matches('"').starts_with(['$', '<']);
            let named: Vec<&str> = operands.iter().copied().filter(is_literal).collect();
            of_files(if named.is_empty() { mentioned } else { &named })
        }
        _ if is_in(FILE_READERS, program) || is_in(FILTERS, program) || is_in(QUIET, program) => input,
        _ if is_in(SELECTORS, program) || is_in(LISTERS, program) || has("--help /? json.tool") => Intent::Content,
        "unzip" if has("-l -p") => Intent::Content,
        "tar" if has("--list -t -tf -tvf -tzf -tzvf tf tvf tzf tzvf") => Intent::Content,
        _ if program.starts_with("get-") || program.contains("]::readall") => Intent::Content,
        // A variable, a string, a number, or a member of the bracket before it.
        _ if words[start].starts_with(['$', '\'', '"', '@', '[', '<']) && !words[..start].contains(&"&") => input,
        _ if words[start].starts_with('.') && !words[start].contains(['/', '\\']) => input,
        "git" if verb_is_in(GIT_VERBS, 2) => Intent::Content,
        _ if verb_is_in("logs", 2) => Intent::Log,
        "ssh" | "docker" | "podman" | "kubectl" | "wsl" | "sh" | "bash" | "cmd" | "pwsh" | "powershell"
            if let Some(inner) = inner_command(arguments) =>
        {
            inner
        }
        _ if matches!(CommandKind::of(&words[start..].join(" ")), CommandKind::Test | CommandKind::Install) => {
            Intent::Log
        }
        _ if verb_is_in(LISTING_VERBS, 2) && !is_in("go dotnet", program) || verb_is_in("list", 2) => {
            Intent::ContentOrLog
        }
        _ if is_in(BUILD_TOOLS, program) => Intent::Log,
        _ => Intent::Unknown,
    }
}

/// The intent of the command that a program such as ssh is given to run, if a known reader starts it.
fn inner_command(arguments: &[&str]) -> Option<Intent> {
    let text = arguments.join(" ").replace(['\'', '"'], "");
    let words: Vec<&str> = text.split(' ').collect();
    let lists = [FILE_READERS, SELECTORS, LISTERS, LOG_READERS, "git"];
    let start = words.iter().position(|word| lists.iter().any(|list| is_in(list, word)))?;
    Some(Intent::of(&words[start..].join(" ")))
}

fn of_files(names: &[&str]) -> Intent {
    let of_file = |name: &&str| {
        let name = name.trim_matches(['"', '\'']);
        match stem(name).rsplit_once('.') {
            _ if LOG_FILE.is_match(name) => Intent::Log,
            None | Some((_, "txt" | "out" | "err")) => Intent::ContentOrLog,
            Some(_) => Intent::Content,
        }
    };
    names.iter().map(of_file).max().unwrap_or(Intent::ContentOrLog)
}
