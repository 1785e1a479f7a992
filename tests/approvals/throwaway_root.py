"""Runs bash commands where they can harm nothing, and tells which of them changed a file.

The root is a copy of some programs, under an overlay whose upper folder shows any change. A command runs there as a user
without privileges who owns all the sample files, with no network, no /proc, and processes of its own.
"""

import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

USER = 65534
SECONDS = 1
READERS = Path(__file__).parents[2] / "src/approvals/readers/programs.yaml"
# A command that passed by mistake must be able to do its harm.
WRITERS = "sh rm rmdir mv cp ln touch mkdir chmod chown chgrp tee dd truncate split gzip gunzip cpio perl".split()
# The method must notice each of these.
CONTROLS = ["sort -o a.txt b.txt", "find . -name '*.log' -delete", "sed -i s/a/b/ file", "find /tmp -exec chmod 700 {} +", "echo >> ~/foo"]
FOLDERS = ["home/user", "home/user/dir", "home/user/src", "tmp", "etc", "var/log", "var/www", "usr/local", "opt", "path", "path/to/dir"]
FILES = "a.txt b.txt file file.txt file1 file2 filename foo input.txt test.c main.h x.log x.py x.php x.sh x.jpg x.mp3 core".split()


def changes_made_by(commands: list[str]) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        isolate = ["nice", "unshare", "--mount", "--net", "--pid", "--ipc", "--uts", "--fork", "--kill-child"]
        inner = [*isolate, sys.executable, __file__, folder]
        printed = subprocess.run(inner, input=json.dumps(CONTROLS + commands), stdout=subprocess.PIPE, text=True, check=True)
    changed = json.loads(printed.stdout)
    assert changed[: len(CONTROLS)] == CONTROLS, f"the method missed a change: {changed}"
    return changed[len(CONTROLS) :]


def build(root: Path) -> None:
    names = {*re.findall(r"[\w-]+", READERS.read_text()), *WRITERS}
    programs = [path for name in names if (path := shutil.which(name, path="/usr/bin:/usr/sbin")) and os.path.getsize(path) < 4 << 20]
    libraries = re.findall(r"(/\S+) \(0x", subprocess.run(["ldd", *programs], capture_output=True, text=True).stdout)
    for source, target in [*((path, f"/bin/{Path(path).name}") for path in programs), *((path, path) for path in set(libraries))]:
        (root / target[1:]).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, root / target[1:])
    for folder in FOLDERS:
        (root / folder).mkdir(parents=True, exist_ok=True)
        for name in FILES:
            (root / folder / name).write_text("foo bar\npattern 2\nfoo bar\na,1\n")
    (root / "usr/bin").symlink_to("/bin")
    for path in [root, *root.rglob("*")]:
        os.lchown(path, USER, USER)
    (root / "dev").mkdir()
    (root / "dev/null").touch()


def mount(folder: Path) -> None:
    for name in ("upper", "work"):
        shutil.rmtree(folder / name, ignore_errors=True)
        (folder / name).mkdir()
    os.chown(folder / "upper", USER, USER)
    layers = f"lowerdir={folder}/lower,upperdir={folder}/upper,workdir={folder}/work"
    subprocess.run(["mount", "-t", "overlay", "overlay", "-o", layers, folder / "root"], check=True)
    subprocess.run(["mount", "--bind", "/dev/null", folder / "root/dev/null"], check=True)


def run(command: str, root: Path) -> None:
    def enter() -> None:
        os.chroot(root)
        os.chdir("/home/user")
        os.setgroups([])
        os.setgid(USER)
        os.setuid(USER)

    quiet = subprocess.DEVNULL
    env = {"PATH": "/bin", "HOME": "/home/user"}
    shell = subprocess.Popen(
        ["/bin/bash", "-c", command], preexec_fn=enter, env=env, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
    )

    def end(*_: object) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGKILL)

    signal.signal(signal.SIGALRM, end)
    signal.alarm(SECONDS)
    shell.wait()
    signal.alarm(0)


def has_lasting_change(folder: Path) -> bool:
    """A temporary file that was removed again, such as tac's, leaves only its unchanged folder in the upper layer."""
    for upper in (folder / "upper").rglob("*"):
        lower = folder / "lower" / upper.relative_to(folder / "upper")
        if upper.is_symlink() or not (upper.is_dir() and lower.is_dir() and upper.stat().st_mode == lower.stat().st_mode):
            return True
    return False


def main(folder: Path) -> None:
    assert os.getpid() == 1, "this must run in namespaces of its own"
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1g", "tmpfs", folder], check=True)
    (folder / "root").mkdir()
    build(folder / "lower")
    mount(folder)
    changed = []
    for command in json.load(sys.stdin):
        run(command, folder / "root")
        if any((folder / "upper").iterdir()):
            if has_lasting_change(folder):
                changed.append(command)
            subprocess.run(["umount", "--lazy", folder / "root"], check=True)
            mount(folder)
    print(json.dumps(changed))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
