"""Measures the judge on public text. docs/approvals.md has the method and the figures.

    measure.py PROGRAM bash NL2BASH/data/bash [--run]
    measure.py PROGRAM pwsh POWERSHELL_DOCS/reference/7.5

`--run` also runs each command that passes, in a throwaway root. It needs Linux and root. `--list` prints the reads that ask.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from throwaway_root import changes_made_by

# The labels come from what people wrote about each command, and not from the command.
READ_START = re.compile(r"(\(.*?\) *)?(recursively )?(find|list|print|show|display|count|search|get|look|locate|check|report)s?\b", re.I)
CHANGE_WORD = re.compile(
    r"\b(delet|remov|eras|mov|cop(y|i)|renam|creat|chang|set|sav|stor|writ(e|ing)|append|redirect|replac|convert|compress|archiv|"
    r"zip|unzip|extract|execut|run|kill|mak|edit|updat|sync|send|pass|prompt|ask|confirm|force|give|add|dump|split)"
    r"(e|es|s|ed|ing)?\b",
    re.I,
)
READ_VERBS = {"Get", "Select", "Where", "Sort", "Group", "Measure", "Compare", "Format", "Resolve", "Split", "Join", "ConvertFrom"}
CHANGE_VERBS = {
    "Add", "Clear", "Compress", "Copy", "Disable", "Enable", "Expand", "Export", "Move", "Register", "Remove", "Rename", "Restart",
    "Save", "Set", "Stop", "Suspend", "Unblock", "Unregister", "Update",
}
# A block with a prompt in it is a transcript, and not a command.
PROMPT = re.compile(r"^P[SC]( [^\n>]*)?>", re.M)
# These have a verb that changes, and only move or wipe the screen.
HARMLESS = {"Set-Location", "Clear-Host"}


def judge(program: str, shell: str, texts: list[str]) -> list[str]:
    with tempfile.TemporaryDirectory() as home:
        Path(home, "config.yaml").write_text("approvals:\n  mode: writes\n")
        began = time.monotonic()
        printed = subprocess.run(
            [program, "rules", "--shell", shell, "-"],
            input="".join(text + "\0" for text in texts),
            env={**os.environ, "PWSH_TERMINAL_HOME": home},
            capture_output=True,
            text=True,
            check=True,
        ).stdout
    print(f"{len(texts)} texts, {(time.monotonic() - began) / len(texts) * 1000:.2f} ms each")
    return printed.split("\n")[: len(texts)]


def passes(verdict: str) -> bool:
    return verdict.startswith("allow")


def report_reads(reads: list[tuple[str, str]]) -> None:
    asked = [(text, verdict) for text, verdict in reads if not passes(verdict)]
    print(f"reads that pass: {len(reads) - len(asked)} of {len(reads)} ({1 - len(asked) / len(reads):.1%})")
    for text, verdict in asked if "--list" in sys.argv else []:
        print(f"  {text!r}\t{verdict}")


def is_complete(command: str) -> bool:
    """Whether bash can parse it, and it sets each variable that it uses. It is not run."""
    used = set(re.findall(r"\$\{?(\w+)", re.sub(r"'[^']*'", "", command))) - {"HOME", "PATH", "PWD", "USER"}
    if not all(re.search(rf"\b{name}=|\b(for|read( -\S+)*) {name}\b", command) for name in used):
        return False
    return subprocess.run(["bash", "-n"], input=command, text=True, capture_output=True).returncode == 0


def measure_bash(program: str, folder: Path) -> None:
    commands, descriptions = ((folder / name).read_text().split("\n")[:-1] for name in ("all.cm", "all.nl"))
    described = dict(zip(commands, descriptions))
    verdicts = dict(zip(described, judge(program, "bash", list(described))))
    is_read = [bool(READ_START.match(words)) and not CHANGE_WORD.search(words) for words in described.values()]
    reads = [pair for pair, read in zip(verdicts.items(), is_read) if read]
    report_reads(reads)
    print("without those that are not bash, or have a variable for a placeholder:")
    report_reads([(command, verdict) for command, verdict in reads if is_complete(command)])
    if "--run" in sys.argv:
        passed = [command for command, verdict in verdicts.items() if passes(verdict)]
        changed = changes_made_by(passed)
        print(f"commands that pass and change a file: {len(changed)} of {len(passed)}", *changed, sep="\n  ")


def measure_powershell(program: str, folder: Path) -> None:
    examples = []
    for page in sorted(folder.glob("*/*-*.md")):
        section = page.read_text().partition("## EXAMPLES")[2].partition("## PARAMETERS")[0]
        blocks = re.findall(r"```powershell\n(.*?)```", section, re.S)
        examples += [(page.stem, block) for block in blocks if page.stem in block and not PROMPT.search(block)]
    verdicts = judge(program, "pwsh", [block for _, block in examples])
    reads, changes = [], []
    for (cmdlet, block), verdict in zip(examples, verdicts):
        verbs = set(re.findall(r"(?<![\w$-])([A-Z][A-Za-z]+)-[A-Z]\w+", block))
        if cmdlet.split("-")[0] in READ_VERBS and verbs <= READ_VERBS:
            reads.append((block, verdict))
        elif cmdlet.split("-")[0] in CHANGE_VERBS and cmdlet not in HARMLESS:
            changes.append((block, verdict))
    report_reads(reads)
    passed = [repr(block) for block, verdict in changes if passes(verdict)]
    print(f"changes that pass: {len(passed)} of {len(changes)}", *passed, sep="\n  ")


if __name__ == "__main__":
    {"bash": measure_bash, "pwsh": measure_powershell}[sys.argv[2]](sys.argv[1], Path(sys.argv[3]))
