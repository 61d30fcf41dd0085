"""Writing a result to a file or a stream, without harming what is there."""

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from os.path import realpath
from pathlib import Path
from typing import IO, Any
from uuid import uuid4

from spacy_linclass.data.origin import STANDARD_STREAM
from spacy_linclass.storage.locks import locked
from spacy_linclass.storage.permissions import check_creatable, check_writable, copy_permissions

STDOUT, STDERR = 1, 2
PARTIAL = f".{'[0-9a-f]' * 32}.partial"
"""Matches the names of the files that are still being written."""


def check_output(output: Path | None, data: Path, *other_inputs: Path) -> None:
    """Refuse an output that cannot be written, or is part of an input."""
    check_apart(output, data)
    for each in other_inputs if output else ():  # standard output does no harm in a model's folder
        check_apart(output, each)
    if output and output.is_dir():
        raise ValueError(f"{output} is a folder. Give the name of a file.")
    if output and not is_stream(output):
        check_creatable(Path(realpath(output)))
        if output.exists():
            check_writable(output)


def write(pieces: Iterable[str], output: Path | None) -> None:
    if output is None:
        for piece in pieces:
            sys.stdout.write(piece)
            sys.stdout.flush()
        return
    with opened(output) as file:
        file.writelines(piece.encode(errors="backslashreplace") for piece in pieces)


def opened(output: Path) -> AbstractContextManager[IO[bytes]]:
    """A stream goes on from where it stands. A file is replaced, and only if all goes well."""
    if not is_stream(output):
        return _replacing(Path(realpath(output)))
    descriptor = descriptor_of(output)
    return open(output if descriptor is None else os.dup(descriptor), "wb")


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


@contextmanager
def _replacing(file: Path) -> Iterator[IO[bytes]]:
    file.parent.mkdir(parents=True, exist_ok=True)
    _remove_abandoned(file.parent)
    partial = file.with_name(f".{uuid4().hex}.partial")
    with ExitStack() as stack:
        stack.callback(partial.unlink, missing_ok=True)
        while not partial.exists():  # until it is locked, another writer may take it for abandoned
            partial.touch()
            with suppress(OSError):
                stack.enter_context(locked(partial))
        with partial.open("wb") as stream:
            if file.exists():
                copy_permissions(file, partial)
            yield stream
        partial.replace(file)


def _remove_abandoned(folder: Path) -> None:
    """The partial files of writers that were killed. One that is alive holds a lock on its own."""
    for partial in filter(Path.is_file, folder.glob(PARTIAL)):
        with suppress(OSError), locked(partial, wait=False):
            partial.unlink()


def is_stream(output: Path) -> bool:
    """A device, a pipe, or a file that the shell has opened."""
    return output.exists() and (not output.is_file() or descriptor_of(output) is not None)


def check_apart(output: Path | None, input: Path) -> None:
    """Refuse an output that is the input under any name, or lies in it. None is standard output."""
    is_piped = input == STANDARD_STREAM
    is_folder = not is_piped and input.is_dir()
    is_inside = output and is_folder and Path(realpath(output)).is_relative_to(realpath(input))
    files = input.rglob("*") if is_folder else [sys.stdin if is_piped else input]
    written = _identity(output or sys.stdout)
    if is_inside or (written and written in map(_identity, files)):
        raise ValueError(
            f"{output or 'Standard output'} {'lies in' if is_folder else 'is'} the input"
            f"{'' if is_piped else f' {input}'}. Write it somewhere else."
        )


def _identity(file: Path | IO[Any]) -> tuple[int, int] | None:
    """Of a regular file only: a terminal may well be both the input and the output."""
    try:
        status = os.stat(file if isinstance(file, Path) else file.fileno())
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
