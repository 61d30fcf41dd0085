"""Ways to look at a folder, and to run the command with a shell's redirections."""

import subprocess
import sys
from pathlib import Path


def shell(script):
    command = ["sh", "-c", f'linclass() {{ "$0" -m spacy_linclass "$@"; }}; {script}']
    return subprocess.run([*command, sys.executable], capture_output=True, text=True, timeout=120)


def snapshot(folder="."):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def mode(path):
    return Path(path).stat().st_mode & 0o777
