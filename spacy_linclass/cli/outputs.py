"""Writing a command's result without harming what is there."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path


def check_apart(output: Path | None, *inputs: Path) -> None:
    for given in inputs:
        if output and given != Path("-") and output.resolve().is_relative_to(given.resolve()):
            relation = "lies in" if given.is_dir() else "is"
            raise ValueError(f"{output} {relation} the input {given}. Write it somewhere else.")


@contextmanager
def replacing(file: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `file` only if all goes well."""
    if file.is_dir():
        raise ValueError(f"{file} is a folder. Give the name of a file.")
    if file.exists() and not file.is_file():
        yield file  # a device or a pipe
        return
    file = file.resolve()
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_name(f".{file.name}.partial")
    try:
        yield partial
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)


def write(pieces: Iterable[str], output: Path | None) -> None:
    if output is None or output == Path("-"):
        for piece in pieces:
            sys.stdout.write(piece)
            sys.stdout.flush()
        return
    with (
        replacing(output) as path,
        path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        file.writelines(pieces)
