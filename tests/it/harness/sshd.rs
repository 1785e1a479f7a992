//! An sshd on loopback, without privileges. Its one account exists only inside that process.

use std::{
    fs::{self, Permissions},
    io::{BufRead, BufReader, Read, Write},
    net::{Shutdown, TcpListener, TcpStream},
    os::unix::{
        fs::{MetadataExt, PermissionsExt, chown},
        process::CommandExt,
    },
    path::PathBuf,
    process::{Child, Command, Stdio},
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use tempfile::TempDir;

const PORT_TRIES: usize = 5;
const NOBODY: u32 = 65534;
/// Preloaded into sshd, in place of the machine's lists of users and groups.
const ACCOUNT: &str = r#"
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
static struct passwd guest = { .pw_name = "guest", .pw_gecos = "", .pw_dir = "/", .pw_shell = "/bin/sh" };
struct passwd *getpwuid(uid_t uid) {
    guest.pw_uid = getuid(), guest.pw_gid = getgid();
    guest.pw_passwd = strdup(crypt(getenv("GUEST_PASSWORD"), "$6$salt"));
    return &guest;
}
struct passwd *getpwnam(const char *name) { return strcmp(name, "guest") ? NULL : getpwuid(0); }
struct group *getgrnam(const char *name) { return NULL; }
"#;

pub struct Sshd {
    pub password: String,
    /// Logs in and starts a shell. It reads no settings or keys of the user's.
    pub login: String,
    pub port: u16,
    /// The far side's home, where its shells start.
    pub home: PathBuf,
    process: Child,
    folder: TempDir,
}

impl Sshd {
    /// Under root, its account is `nobody`.
    pub fn start() -> Self {
        Self::start_with(false)
    }

    /// Its account reaches this user's own files, such as a pwsh in the home folder.
    pub fn start_as_this_user() -> Self {
        Self::start_with(true)
    }

    fn start_with(keeps_user: bool) -> Self {
        (0..PORT_TRIES).find_map(|_| Self::try_start(keeps_user)).expect("every port was taken")
    }

    /// `None` if another test has taken the port since it was found free.
    fn try_start(keeps_user: bool) -> Option<Self> {
        let folder = tempfile::Builder::new().permissions(Permissions::from_mode(0o755)).tempdir().unwrap();
        let [source, library, key] = ["account.c", "account.so", "key"].map(|name| folder.path().join(name));
        fs::write(&source, ACCOUNT).unwrap();
        succeed(Command::new("cc").args(["-shared", "-fPIC", "-o"]).args([&library, &source]));
        succeed(Command::new("ssh-keygen").args(["-q", "-t", "ed25519", "-N", "", "-f"]).arg(&key));

        let (identity, home) = (folder.path().join("id"), folder.path().join("home"));
        succeed(Command::new("ssh-keygen").args(["-q", "-t", "ed25519", "-N", "", "-f"]).arg(&identity));
        fs::create_dir(&home).unwrap();

        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let password = format!("pw-{:x}", rand::random::<u64>());
        let is_root = key.metadata().unwrap().uid() == 0;
        // An sshd that sees itself as root wants a system account, so root gets another number in a user namespace.
        let launcher: &[&str] =
            if is_root && keeps_user { &["unshare", "--map-user=1000", "--map-group=1000"] } else { &["env"] };
        let mut command = Command::new(launcher[0]);
        command.args(&launcher[1..]).args(["env".to_owned(), format!("LD_PRELOAD={}", library.display())]);
        command.arg("/usr/sbin/sshd");
        command.args(["-D", "-e", "-f", "/dev/null", "-p", &port.to_string(), "-h"]).arg(&key);
        command.args(["-oListenAddress=127.0.0.1", "-oPidFile=none", "-oUsePAM=no", "-oStrictModes=no"]);
        command.arg(format!("-oAuthorizedKeysFile={}.pub", identity.display()));
        command.env("GUEST_PASSWORD", &password).stderr(Stdio::piped());
        if is_root && !keeps_user {
            chown(&key, Some(NOBODY), None).unwrap();
            chown(&home, Some(NOBODY), None).unwrap();
            command.uid(NOBODY).gid(NOBODY);
        }
        let mut process = command.spawn().unwrap();
        let mut log = BufReader::new(process.stderr.take().unwrap()).lines().map_while(Result::ok);
        let first = log.next();
        if first.as_ref().is_some_and(|line| line.contains("already in use")) {
            process.wait().unwrap();
            return None;
        }
        assert!(first.as_ref().is_some_and(|line| line.contains("listening")), "sshd said {first:?}");
        std::thread::spawn(move || log.count());
        let login = format!(
            "ssh -t -F none -p {port} -o UserKnownHostsFile=hosts -o PreferredAuthentications=password \
             guest@127.0.0.1 'PS1=\"far> \" exec sh'"
        );
        Some(Self { password, login, port, home, process, folder })
    }

    /// Logs in to `shell` with no question asked, through `port`.
    pub fn login_by_key(&self, shell: &str, port: u16) -> String {
        let (folder, home) = (self.folder.path().display(), self.home.display());
        format!(
            "ssh -t -F none -p {port} -i {folder}/id -o LogLevel=error -o StrictHostKeyChecking=no \
             -o UserKnownHostsFile=/dev/null guest@127.0.0.1 'cd {home} && HOME={home} LANG=C.UTF-8 exec {shell}'"
        )
    }

    /// A port that leads here for one connection, and adds `round_trip` to it.
    pub fn delayed_port(&self, round_trip: Duration) -> u16 {
        let (listener, port) = (TcpListener::bind("127.0.0.1:0").unwrap(), self.port);
        let own_port = listener.local_addr().unwrap().port();
        thread::spawn(move || {
            let (near, far) = (listener.accept().unwrap().0, TcpStream::connect(("127.0.0.1", port)).unwrap());
            relay(near.try_clone().unwrap(), far.try_clone().unwrap(), round_trip / 2);
            relay(far, near, round_trip / 2);
        });
        own_port
    }
}

impl Drop for Sshd {
    fn drop(&mut self) {
        self.process.kill().and(self.process.wait()).unwrap();
    }
}

fn relay(mut from: TcpStream, mut to: TcpStream, delay: Duration) {
    let (sender, packets) = mpsc::channel::<(Instant, Vec<u8>)>();
    to.set_nodelay(true).unwrap();
    thread::spawn(move || {
        let mut buffer = vec![0; 1 << 16];
        while let Ok(count @ 1..) = from.read(&mut buffer) {
            let _ = sender.send((Instant::now() + delay, buffer[..count].to_vec()));
        }
    });
    thread::spawn(move || {
        for (due, bytes) in packets {
            thread::sleep(due.saturating_duration_since(Instant::now()));
            let _ = to.write_all(&bytes);
        }
        to.shutdown(Shutdown::Write)
    });
}

fn succeed(command: &mut Command) {
    assert!(command.status().unwrap().success(), "{command:?}");
}
