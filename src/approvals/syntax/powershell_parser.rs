//! PowerShell's own parser, in a process that lasts: starting one takes a hundred times as long as a parse.

use std::{
    collections::HashMap,
    io::{BufRead, BufReader, Write},
    path::Path,
    process::Command,
    sync::mpsc::{self, Receiver, Sender},
    thread,
    time::Duration,
};

use anyhow::{Context, Result, ensure};

use crate::platform::{self, Coprocess};

/// Enough for PowerShell to start on a busy machine. After it, the command asks.
const REPLY_TIME: Duration = Duration::from_secs(30);
/// The script travels in this variable, since no execution policy or quoting applies there.
const SCRIPT_VARIABLE: &str = "PWSH_TERMINAL_PARSER";
/// Takes each branch of the script once, so that the first real command does not wait for its compilation.
const WARM_UP: &str = "a -b 'c' | d { -not $e.f.g([h] 1) -is [i] }";

pub struct PowerShellParser {
    /// It also ends when its input closes, as it does if the server is killed.
    _process: Coprocess,
    requests: Sender<String>,
    replies: Receiver<Vec<String>>,
    /// What a shell without a profile has, by lower-case name.
    pub default_aliases: HashMap<String, String>,
}

/// One node of the syntax tree.
pub struct Node<'a> {
    /// Its .NET type's name, without `Ast`.
    pub kind: String,
    pub source: &'a str,
    /// The value, name or operator, for the kinds that have one.
    pub detail: String,
    pub parent: usize,
    /// In the order of the text.
    pub children: Vec<usize>,
    start: usize,
}

pub struct Tree<'a> {
    /// The root is first.
    pub nodes: Vec<Node<'a>>,
    pub fault: Option<String>,
}

impl PowerShellParser {
    pub fn start(program: &Path) -> Result<Self> {
        let mut command = Command::new(program);
        command.args(["-NoLogo", "-NoProfile", "-NonInteractive", "-InputFormat", "None", "-Command"]);
        command.arg(format!(". ([scriptblock]::Create($env:{SCRIPT_VARIABLE}))"));
        let mut env = platform::fresh_environment();
        if platform::IS_WINDOWS && super::program_name(&program.to_string_lossy()) == "powershell" {
            platform::drop_core_modules(&mut env);
        }
        command.env_clear().envs(env).env(SCRIPT_VARIABLE, include_str!("parser.ps1"));
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(
            &mut command,
            windows_sys::Win32::System::Threading::CREATE_NO_WINDOW,
        );
        let (process, mut input, output) = Coprocess::spawn(&mut command)?;
        let ((requests, to_send), (received, replies)) = (mpsc::channel::<String>(), mpsc::channel());
        let mut parser = Self { _process: process, requests, replies, default_aliases: HashMap::new() };
        // On a thread, so that a stuck process costs a timeout and not a hang.
        thread::Builder::new().name("powershell-parser".into()).spawn(move || {
            let mut fields = BufReader::new(output).split(0).map_while(Result::ok);
            while let Some(reply) = read_reply(&mut fields)
                && received.send(reply).is_ok()
                && let Ok(request) = to_send.recv()
                && input.write_all(request.as_bytes()).is_ok()
            {}
        })?;
        let aliases = parser.reply()?;
        parser.default_aliases =
            aliases.chunks_exact(2).map(|pair| (pair[0].to_lowercase(), pair[1].clone())).collect();
        parser.parse(WARM_UP)?;
        Ok(parser)
    }

    /// After an error, this parser is of no more use.
    pub fn parse<'a>(&mut self, text: &'a str) -> Result<Tree<'a>> {
        // The byte offset of each UTF-16 unit, and of the end.
        let units = text.char_indices().flat_map(|(at, character)| std::iter::repeat_n(at, character.len_utf16()));
        let offsets: Vec<usize> = units.chain([text.len()]).collect();
        self.requests.send(format!("{}\n{text}", offsets.len() - 1)).context("it has stopped")?;
        let mut fields = self.reply()?.into_iter();
        let fault = fields.next().filter(|status| status != "ok");
        let nodes = fields.map(|field| read_node(&field, text, &offsets)).collect::<Option<Vec<_>>>();
        let mut nodes = nodes.context("its reply could not be read")?;
        ensure!(!nodes.is_empty() && nodes.iter().all(|node| node.parent < nodes.len()), "its reply is no tree");
        let mut order: Vec<usize> = (1..nodes.len()).collect();
        order.sort_by_key(|index| nodes[*index].start);
        for index in order {
            let parent = nodes[index].parent;
            nodes[parent].children.push(index);
        }
        Ok(Tree { nodes, fault })
    }

    fn reply(&self) -> Result<Vec<String>> {
        self.replies.recv_timeout(REPLY_TIME).ok().context("it gave no answer")
    }
}

/// `None` if the output ends first.
fn read_reply(fields: &mut impl Iterator<Item = Vec<u8>>) -> Option<Vec<String>> {
    let mut reply = Vec::new();
    loop {
        match fields.next()? {
            field if field.is_empty() => return Some(reply),
            field => reply.push(String::from_utf8_lossy(&field).into_owned()),
        }
    }
}

fn read_node<'a>(field: &str, text: &'a str, offsets: &[usize]) -> Option<Node<'a>> {
    let mut parts = field.splitn(5, ' ');
    let kind = parts.next()?.strip_suffix("Ast")?.to_owned();
    let mut number = || parts.next()?.parse::<usize>().ok();
    let (parent, start, end) = (number()?, number()?, number()?);
    // An error's extent can pass the end of the text.
    let offset = |unit: usize| offsets.get(unit).copied().unwrap_or(text.len());
    let source = text.get(offset(start)..offset(end))?;
    Some(Node { kind, source, detail: parts.next()?.to_owned(), parent, children: Vec::new(), start })
}
