"""Records real programs in an 80 by 24 PTY: `python3 record.py [NAME...]`. Needs `pip install pyte`.

Each file starts with the cursor at the top left. pyte, an emulator that shares no code with ours, answers the programs'
queries, and its last screen is saved beside the bytes for the tests to compare with.
"""
import fcntl
import os
import pty
import select
import struct
import sys
import tempfile
import termios
from pathlib import Path

import pyte

COLS, ROWS = 80, 24
QUIET_SECONDS = 1.5
PROGRESS = "'before'; 1..8 | % { Write-Progress Copying -Status \"file $_\" -PercentComplete ($_ * 12); sleep 0.25 }; 'done'"
LONG = "'" + "long " * 24 + "'"


def pwsh(command, *keys):
    """Typed at a prompt, since pwsh erases progress only when it is interactive. All before the output is cut."""
    setup = "Remove-Module PSReadLine; function prompt { '' + [char]0 }; function go { Clear-Host; " + command + " }"
    return ["pwsh", "-NoLogo", "-NoProfile", "-NoExit", "-Command", setup], ["go\r", *keys]


PROGRAMS = {
    "pwsh-progress-minimal": pwsh(PROGRESS),
    "pwsh-progress-classic": pwsh("$PSStyle.Progress.View = 'Classic'; " + PROGRESS),
    "pwsh-progress-scrolling": pwsh("1..40 | % { Write-Progress Copying -PercentComplete $_; \"row $_\"; sleep 0.04 }"),
    "pwsh-progress-classic-scrolling": pwsh(
        "$PSStyle.Progress.View = 'Classic'; 1..30; 31..33 | % { Write-Progress Copying -PercentComplete $_; $_; sleep 0.25 }"),
    "pwsh-table": pwsh("[pscustomobject]@{ Name = 'alpha'; Size = 12 }, [pscustomobject]@{ Name = '日本語'; Size = 345 }"),
    "pwsh-error": pwsh("'fine'; Write-Error 'it broke'; 'after'"),
    "pwsh-read-host": pwsh("1..30; $name = Read-Host 'Who'; \"hello $name\"", "Zoë " + "x" * 75 + "\r"),
    "python": (["python3", "-q"], ["21 * 2\r", f"len({LONG})\r", "\x04"]),
    "node": (["node"], ["21 * 2\r", f"{LONG}.length\r", "\x04"]),
    "bash": (["bash", "--norc"], ["echo wrld\x02\x02\x02o\r", f"echo {LONG} | wc -c\r", "\x04"]),
    "vim": (["sh", "-c", "echo before; vim -u NONE -i NONE -n notes.txt; echo after"], ["ihello\x1b", ":q!\r"]),
    "less": (["sh", "-c", "echo before; seq 100 | less; echo after"], [" ", "q"]),
    "top": (["sh", "-c", "echo before; sleep 9 & top -d 0.3 -n 4 -p $!; kill $!; echo after"], []),
}


def record(argv, keys, folder):
    pid, terminal = pty.fork()
    if pid == 0:
        fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("HHHH", ROWS, COLS, 0, 0))
        os.chdir(folder)
        os.execvpe(argv[0], argv, {"PATH": os.environ["PATH"], "HOME": folder, "TERM": "xterm-256color", "LANG": "C.UTF-8", "PS1": "$ "})
    screen = pyte.Screen(COLS, ROWS)
    screen.write_process_input = lambda reply: os.write(terminal, reply.encode())
    screen.select_graphic_rendition = lambda *_, **__: None
    stream, recorded = pyte.ByteStream(screen), b""
    for typed in [*keys, ""]:
        while select.select([terminal], [], [], QUIET_SECONDS if recorded else 30)[0]:
            try:
                chunk = os.read(terminal, 65536)
            except OSError:
                break
            recorded += chunk
            stream.feed(chunk)
        os.write(terminal, typed.encode())
    os.close(terminal)
    os.waitpid(pid, 0)
    if argv[0] == "pwsh":
        recorded = recorded.rpartition(b"\x1b[2J")[2]
    return recorded, "\n".join(row.rstrip() for row in screen.display).rstrip() + "\n"


for name in sys.argv[1:] or PROGRAMS:
    with tempfile.TemporaryDirectory() as scratch:
        data, shown = record(*PROGRAMS[name], scratch)
    Path(__file__).with_name(f"{name}.bin").write_bytes(data)
    # pyte has no alternate screen.
    if b"\x1b[?1049h" not in data:
        Path(__file__).with_name(f"{name}.screen").write_text(shown)
