"""A file, a folder or standard input, with the user's word on how to read it."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

from spacy.vocab import Vocab

from spacy_linclass.formats.data_warnings import Place
from spacy_linclass.formats.files import decoded_lines, is_collection, read_texts

STANDARD_INPUT = Path("-")
HEAD_LINES = 200


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """What is left as None is recognised from the data."""

    format: str | None = None
    encoding: str = "utf-8"
    text_column: str | int | None = None
    label_column: str | int | None = None
    header: bool | None = None
    delimiter: str | None = None
    label_separator: str | None = None
    fields: Sequence[str] | None = None
    lines: bool | None = None
    offsets: str | None = None
    sheet: str | int | None = None
    spans_key: str | None = None


def as_flag(option: str) -> str:
    return "--" + option.replace("_", "-")


@dataclass
class Source:
    """A stream can be read only once, so a look at its first lines keeps them."""

    path: Path
    options: ReadOptions
    vocab: Vocab
    needs_labels: bool
    recalled: tuple[str, ...] = ()
    """The options that a model has brought, and that need not suit this data."""
    details: str = field(default="", init=False)
    """What the reader has chosen, for the user to check."""
    label_separator: str | None = field(default=None, init=False)
    """The one that the reader has found for itself, if any."""
    _head: list[str] = field(default_factory=list, init=False)

    @property
    def name(self) -> str:
        return "stdin" if self.path == STANDARD_INPUT else str(self.path)

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @property
    def has_column_flags(self) -> bool:
        given = self.options.text_column, self.options.label_column, self.options.delimiter
        return given != (None, None, None)

    @cached_property
    def is_collection(self) -> bool:
        return self.path != STANDARD_INPUT and is_collection(self.path)

    def head(self, n_lines: int = HEAD_LINES) -> list[str]:
        self._head += islice(self._stream, max(n_lines - len(self._head), 0))
        return self._head[:n_lines]

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line with its number, from 1."""
        return enumerate(chain(self._head, self._stream), start=1)

    def pieces(self) -> Iterator[tuple[Place, str]]:
        """The text of each file or, if the options say so, of each line that is not empty."""
        if self.options.lines and not self.is_collection:
            lines = ((Place(self.name, number), line) for number, line in self.lines())
        elif self.options.lines:
            lines = (
                (Place(name, number), line)
                for name, text in self._texts()
                for number, line in enumerate(text.split("\n"), start=1)
            )
        else:
            return ((Place(name), text) for name, text in self._texts())
        return ((place, line.strip()) for place, line in lines if line.strip())

    @cached_property
    def all_texts(self) -> dict[str, str]:
        """Each file's text, by its name."""
        if not self.is_collection:
            return {self.name: "".join(line for _, line in self.lines())}
        return dict(read_texts(self.path, "*", self.options.encoding))

    def _texts(self) -> Iterable[tuple[str, str]]:
        if self.is_collection and not self.needs_labels:
            return read_texts(self.path, "*", self.options.encoding)
        return self.all_texts.items()

    @cached_property
    def _stream(self) -> Iterator[str]:
        stream = sys.stdin.buffer if self.path == STANDARD_INPUT else self.path.open("rb")
        return decoded_lines(stream, self.name, self.options.encoding)
