//! The program in a scratch folder, and an MCP client on its standard input and output.

use std::{
    collections::HashMap,
    env, fs,
    io::{BufRead, BufReader, Write},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver},
};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{PATIENCE, Tab, eventually};

/// The program starts at the first call, so set `config` and `env` before that.
pub struct Terminal {
    /// Where shells start.
    pub dir: PathBuf,
    /// The program's home.
    pub home: PathBuf,
    /// The user's home.
    pub user: PathBuf,
    /// Written to `config.yaml` at each start.
    pub config: Value,
    pub env: Vec<(&'static str, String)>,
    /// Flags for `mcp`.
    pub args: Vec<String>,
    /// What the client calls itself.
    pub name: &'static str,
    /// The answer to `initialize`.
    pub hello: Value,
    pub notifications: Vec<Value>,
    process: Option<(Child, Receiver<String>)>,
    replies: HashMap<u64, Value>,
    last_id: u64,
    root: TempDir,
}

/// A call that has not been answered yet.
pub struct Pending(u64);

impl Terminal {
    pub fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let [dir, home, user] =
            ["work", "home", "user"].map(|name| dunce::canonicalize(root.path()).unwrap().join(name));
        [&dir, &home, &user].into_iter().for_each(|folder| fs::create_dir(folder).unwrap());
        let shell = env::var("PWSH_TERMINAL_TEST_SHELL").unwrap_or("pwsh".into());
        let mut config = json!({ "server": { "port": 0, "auto_open_browser": false }, "shell": { "program": shell } });
        if let Ok(backend) = env::var("PWSH_TERMINAL_TEST_BACKEND") {
            config["shell"]["backend"] = backend.into();
        }
        let (env, args, hello, notifications, process, replies, last_id) = Default::default();
        Self {
            dir,
            home,
            user,
            config,
            env,
            args,
            name: "tests",
            hello,
            notifications,
            process,
            replies,
            last_id,
            root,
        }
    }

    /// Another client of the same home, in a directory of its own.
    pub fn twin(&self, name: &'static str) -> Self {
        let mut twin = Self::new();
        (twin.home, twin.config, twin.name) = (self.home.clone(), Value::Null, name);
        twin
    }

    pub fn with_shell(shell: &str) -> Self {
        let mut terminal = Self::new();
        terminal.config["shell"]["program"] = shell.into();
        terminal
    }

    /// The program with these arguments, in this scratch folder.
    pub fn command(&self, args: &[&str]) -> Command {
        if !self.config.is_null() {
            fs::write(self.home.join("config.yaml"), serde_yaml::to_string(&self.config).unwrap()).unwrap();
        }
        let mut command = Command::new(env!("CARGO_BIN_EXE_pwsh-terminal"));
        command.args(args).current_dir(&self.dir).env("PWSH_TERMINAL_HOME", &self.home);
        for name in [
            "PWSH_TERMINAL_SHELL",
            "PWSH_TERMINAL_CWD",
            "PWSH_TERMINAL_TIMEOUT",
            "XDG_CONFIG_HOME",
            "XDG_DATA_HOME",
            "NO_COLOR",
        ] {
            command.env_remove(name);
        }
        command.env("HOME", &self.user).env("POWERSHELL_TELEMETRY_OPTOUT", "1").env("POWERSHELL_UPDATECHECK", "Off");
        command.env("LANG", if cfg!(target_os = "macos") { "en_US.UTF-8" } else { "C.UTF-8" });
        command.envs(self.env.iter().cloned());
        command
    }

    /// Starts it without `initialize`.
    pub fn spawn(&mut self, args: &[&str]) {
        let mut child =
            self.command(args).args(&self.args).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (stdout, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        self.process = Some((child, lines));
    }

    pub fn start(&mut self) {
        self.spawn(&["mcp"]);
        let client = json!({ "name": self.name, "version": "1" });
        let hello = self.request(
            "initialize",
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client }),
        );
        self.hello = self.reply(hello)["result"].take();
        self.send(json!({ "method": "notifications/initialized" }));
    }

    /// Closes its input, as a client does.
    pub fn stop(&mut self) {
        if let Some((mut child, _)) = self.process.take() {
            child.stdin = None;
            eventually("the server exits", || child.try_wait().unwrap().is_some());
        }
    }

    pub fn kill(&mut self) {
        if let Some((mut child, _)) = self.process.take() {
            child.kill().unwrap();
            child.wait().unwrap();
        }
    }

    pub fn pid(&self) -> u32 {
        self.process.as_ref().unwrap().0.id()
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        let stdin = self.process.as_mut().unwrap().0.stdin.as_mut().unwrap();
        stdin.write_all(format!("{message}\n").as_bytes()).unwrap();
    }

    pub fn request(&mut self, method: &str, params: Value) -> Pending {
        if self.process.is_none() {
            self.start();
        }
        self.last_id += 1;
        self.send(json!({ "id": self.last_id, "method": method, "params": params }));
        Pending(self.last_id)
    }

    #[track_caller]
    fn read_message(&mut self) {
        let line = self.process.as_ref().unwrap().1.recv_timeout(2 * PATIENCE).expect("no answer came");
        let message: Value = serde_json::from_str(&line).expect("standard output holds only the protocol");
        match message["id"].as_u64().filter(|_| message["method"].is_null()) {
            Some(id) => drop(self.replies.insert(id, message)),
            None => self.notifications.push(message),
        }
    }

    /// Takes the server's next request or notification with this method.
    #[track_caller]
    pub fn hears(&mut self, method: &str) -> Value {
        loop {
            if let Some(at) = self.notifications.iter().position(|message| message["method"] == method) {
                return self.notifications.remove(at);
            }
            self.read_message();
        }
    }

    /// The whole JSON-RPC answer.
    #[track_caller]
    pub fn reply(&mut self, Pending(id): Pending) -> Value {
        while !self.replies.contains_key(&id) {
            self.read_message();
        }
        self.replies.remove(&id).unwrap()
    }

    pub fn begin(&mut self, tool: &str, arguments: Value) -> Pending {
        self.request("tools/call", json!({ "name": tool, "arguments": arguments }))
    }

    pub fn cancel(&mut self, Pending(id): Pending) {
        self.send(json!({ "method": "notifications/cancelled", "params": { "requestId": id } }));
    }

    /// Whether the result is an error, and the result.
    #[track_caller]
    pub fn outcome(&mut self, pending: Pending) -> (bool, Value) {
        let mut reply = self.reply(pending);
        assert!(reply["error"].is_null(), "{reply}");
        (reply["result"]["isError"] == true, reply["result"]["structuredContent"].take())
    }

    #[track_caller]
    pub fn finish(&mut self, pending: Pending) -> Value {
        let (is_error, result) = self.outcome(pending);
        assert!(!is_error, "{result}");
        result
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let pending = self.begin(tool, arguments);
        self.finish(pending)
    }

    #[track_caller]
    pub fn refused(&mut self, tool: &str, arguments: Value) -> Value {
        let pending = self.begin(tool, arguments);
        let (is_error, result) = self.outcome(pending);
        assert!(is_error, "{tool} was not refused: {:.2000}", result.to_string());
        result
    }

    #[track_caller]
    pub fn run(&mut self, command: &str) -> Value {
        self.run_with(command, json!({}))
    }

    #[track_caller]
    pub fn run_with(&mut self, command: &str, mut arguments: Value) -> Value {
        arguments["command"] = command.into();
        self.call("execute_command", arguments)
    }

    /// Writes a file where shells start.
    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.dir.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Waits until a command has written a number, such as a process id, to this file.
    pub fn number_in(&self, name: &str) -> u32 {
        let read = || fs::read_to_string(self.dir.join(name)).ok()?.trim().parse().ok();
        eventually(&format!("{name} is written"), || read().is_some());
        read().unwrap()
    }

    /// Whether any file of the program's or of the user's home holds this text.
    pub fn has_stored(&self, text: &str) -> bool {
        fn holds(path: &Path, text: &str) -> bool {
            match fs::read_dir(path) {
                Ok(entries) => entries.flatten().any(|entry| holds(&entry.path(), text)),
                Err(_) => memchr::memmem::find(&fs::read(path).unwrap_or_default(), text.as_bytes()).is_some(),
            }
        }
        holds(&self.home, text) || holds(&self.user, text)
    }

    pub fn url(&mut self) -> String {
        self.call("get_terminal_status", json!({}))["web_url"].as_str().unwrap().to_owned()
    }

    /// A tab on `main`.
    pub fn tab(&mut self) -> Tab {
        Tab::open(&self.url(), "main", &[]).unwrap()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.kill();
    }
}
