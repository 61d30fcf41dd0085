"""Recognising a file that the shell has already opened for this process."""

import os
from contextlib import suppress
from pathlib import Path

STDOUT, STDERR = 1, 2


def descriptor_of(path: Path) -> int | None:
    """For /dev/stdout or /dev/fd/3, and for the file that standard output or error goes to."""
    if not path.exists():
        return None
    if path.name.isdigit() and path.parent.resolve() == Path("/dev/fd").resolve():
        return int(path.name)
    for descriptor in (STDOUT, STDERR):
        with suppress(OSError):  # it is closed
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return descriptor_of(path.parent / path.readlink()) if path.is_symlink() else None
