"""A file, a folder, an archive or standard input."""

import io
import sys
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import chain, count, islice
from pathlib import Path
from select import select
from typing import IO, Any, TypeVar, cast

from spacy.vocab import Vocab

from spacy_linclass.data.origin import STANDARD_STREAM, Origin
from spacy_linclass.formats.files import (
    check_encoding,
    decoded_lines,
    file_contents,
    file_names,
    file_text,
    is_collection,
    read_bytes,
)

HEAD_LINES = 200

Line = tuple[int, str]
"""With its number, from 1."""
T = TypeVar("T")


class Source:
    """The data to read. A pipe can be read only once, so what has been looked at is kept."""

    def __init__(self, path: Path, encoding: str, vocab: Vocab) -> None:
        check_encoding(encoding)
        self.path, self.encoding, self.vocab = path, encoding, vocab
        self.is_piped = path == STANDARD_STREAM
        self.is_collection = not self.is_piped and is_collection(path)
        self.name = "stdin" if self.is_piped else str(path)
        self.suffix = path.suffix.lower()
        self.n_breaks_passed = 0
        """Inside the cells of the lines that were used up before `go_on_with`."""
        self._seen: list[Line] = []
        self._loaded: dict[object, Any] = {}

    def peek(self) -> Iterator[Line]:
        """The lines from the start, without using them up."""
        for position in count():
            if position == len(self._seen):
                if (line := next(self._unseen, None)) is None:
                    return
                self._seen.append(line)
            yield self._seen[position]

    def head(self, n_lines: int = HEAD_LINES) -> list[str]:
        return [line for _, line in islice(self.peek(), n_lines)]

    def lines(self) -> Iterator[Line]:
        """The lines from the start, as a stream."""
        return chain(self._seen, self._unseen)

    def go_on_with(self, lines: Iterator[Line]) -> None:
        """After one reader has used up the earlier lines, hand these to the next."""
        self._seen, self._unseen = [], lines

    def would_wait(self) -> bool:
        """Whether whoever writes to standard input has sent nothing new."""
        try:
            return self.is_piped and not select([sys.stdin], [], [], 0)[0]
        except (OSError, ValueError):  # Windows cannot tell, nor a stream that is no file
            return not sys.stdin.closed and sys.stdin.isatty()

    def texts(self, file: str, by_line: bool | None) -> Iterator[tuple[Origin, str]]:
        """The text of one of `files`, or each of its lines that is not empty."""
        if self.is_collection:
            text = file_text(file, self.read_bytes(file), self.encoding) or ""
            lines: Iterator[Line] = enumerate(text.split("\n"), start=1)
        else:
            text, lines = "" if by_line else "".join(x for _, x in self.peek()), self.lines()
        if by_line:
            yield from ((Origin(file, number), x.strip()) for number, x in lines if x.strip())
        elif text or not self.is_collection:
            yield Origin(file), text

    @cached_property
    def files(self) -> list[str]:
        """The paths inside a folder or an archive, or else the source's own name."""
        if not self.is_collection:
            return [self.name]
        return file_names(self.path) if self.path.is_dir() else list(self._archive)

    def open(self, file: str | None = None) -> IO[bytes]:
        if self.is_collection and file:
            is_folder = self.path.is_dir()
            return (self.path / file).open("rb") if is_folder else io.BytesIO(self._archive[file])
        return sys.stdin.buffer if self.is_piped else self.path.open("rb")

    def read_bytes(self, file: str) -> bytes:
        if self.is_piped or (self.is_collection and not self.path.is_dir()):
            return self.open(file).read()
        return read_bytes(self.path / file if self.is_collection else self.path)

    def once(self, load: Callable[["Source"], T]) -> T:
        """What `load` gives, for data that detection and reading both need whole."""
        if load not in self._loaded:
            self._loaded[load] = load(self)
        return cast(T, self._loaded[load])

    @cached_property
    def _archive(self) -> dict[str, bytes]:
        return dict(file_contents(self.path))

    @cached_property
    def _unseen(self) -> Iterator[Line]:
        return enumerate(decoded_lines(self.open(), self.name, self.encoding), start=1)
