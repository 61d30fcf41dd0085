"""A file, a folder, an archive or standard input."""

import sys
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import chain, count, islice
from pathlib import Path
from typing import IO, Any, TypeVar, cast

from spacy.vocab import Vocab

from spacy_linclass.data.origin import STANDARD_STREAM, Origin
from spacy_linclass.formats.files import check_encoding, decoded_lines, is_collection, read_texts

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

    def texts(self, by_line: bool | None) -> Iterator[tuple[Origin, str]]:
        """The text of each file, or of each line that is not empty."""
        if self.is_collection:
            for name, text in read_texts(self.path, "*", self.encoding):
                yield from pieces(name, text, by_line)
        elif by_line:
            stripped = ((number, line.strip()) for number, line in self.lines())
            yield from ((Origin(self.name, number), line) for number, line in stripped if line)
        else:
            yield Origin(self.name), "".join(line for _, line in self.peek())

    def once(self, load: Callable[["Source"], T]) -> T:
        """What `load` gives, for data that detection and reading both need whole."""
        if load not in self._loaded:
            self._loaded[load] = load(self)
        return cast(T, self._loaded[load])

    def open(self) -> IO[bytes]:
        return sys.stdin.buffer if self.is_piped else self.path.open("rb")

    @cached_property
    def _unseen(self) -> Iterator[Line]:
        return enumerate(decoded_lines(self.open(), self.name, self.encoding), start=1)


def pieces(name: str, text: str, by_line: bool | None) -> list[tuple[Origin, str]]:
    if not by_line:
        return [(Origin(name), text)]
    lines = enumerate(map(str.strip, text.split("\n")), start=1)
    return [(Origin(name, number), line) for number, line in lines if line]
