"""A file, a folder or standard input, with the options for reading it."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

from spacy.vocab import Vocab

from spacy_linclass.data.cells import Columns
from spacy_linclass.data.origin import STANDARD_STREAM, Origin
from spacy_linclass.formats.columns import as_list, plain_name
from spacy_linclass.formats.files import decoded_lines, is_collection, read_texts

HEAD_LINES = 200


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How to read a file: a field for each flag of the command. What is None is recognised."""

    format: str | None = None
    encoding: str = "utf-8"
    text_column: str | int | Sequence[str | int] | None = None
    feature_column: str | int | Sequence[str | int] | None = None
    id_column: str | int | None = None
    label_column: str | int | None = None
    header: bool | None = None
    delimiter: str | None = None
    label_separator: str | None = None
    fields: Sequence[str] | None = None
    lines: bool | None = None
    offsets: str | None = None
    sheet: str | int | None = None
    spans_key: str | None = None
    keep_unlabelled: bool = False
    """Whether rows without a label become Docs without gold, in place of being left out."""

    def __post_init__(self) -> None:
        if isinstance(self.fields, str):  # as the flag takes them: "speaker,stime"
            names = [name.strip() for name in self.fields.split(",") if name.strip()]
            object.__setattr__(self, "fields", names or None)


def as_flag(option: str) -> str:
    return "--" + option.replace("_", "-")


@dataclass
class Source:
    """The data that a format reads, and what the reader has found out about it.

    A stream can be read only once, so `head` keeps the lines that it has looked at.
    """

    path: Path
    options: ReadOptions
    vocab: Vocab
    needs_labels: bool
    recalled: tuple[str, ...] = ()
    """The names of the options that come from a model's training, and may not suit this data."""
    model_columns: Columns = field(default_factory=Columns)
    """The columns that a model was trained on."""
    unused: list[str] = field(default_factory=list, init=False)
    """The columns that the reader has left."""
    details: str = field(default="", init=False)
    """What the reader has chosen, for the user to check."""
    label_separator: str | None = field(default=None, init=False)
    """The one that the reader has found for itself, if any."""
    _head: list[str] = field(default_factory=list, init=False)

    @property
    def name(self) -> str:
        return "stdin" if self.path == STANDARD_STREAM else str(self.path)

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @property
    def text_column(self) -> str | int | None:
        """The text column if just one was given, for a format that cannot join several."""
        given = as_list(self.options.text_column)
        return given[0] if len(given) == 1 else None

    @property
    def text_columns(self) -> list[str | int]:
        """The text columns that a table must have. A model of one column insists on none."""
        text, features = self.model_columns
        return as_list(self.options.text_column) or list(text if text[1:] or features else ())

    @property
    def known_text(self) -> tuple[str, ...]:
        """The model's text column, which wins over the usual names if a table has it."""
        return self.model_columns.text[:1]

    @property
    def feature_columns(self) -> list[str | int]:
        """The model's feature columns, and any others that were given."""
        own = self.model_columns.features
        given = as_list(self.options.feature_column)
        return [*own, *(x for x in given if plain_name(x) not in map(plain_name, own))]

    @property
    def has_column_flags(self) -> bool:
        """Whether a flag says that the data has columns, or its first line names the model's."""
        options = self.options
        given = options.label_column, options.delimiter, options.id_column
        if any(map(as_list, (options.text_column, options.feature_column, *given))):
            return True
        wanted = {plain_name(name) for names in self.model_columns for name in names}
        if len(wanted) < 2 or self.is_collection:
            return False
        return wanted <= set(map(plain_name, re.split(r'[\t;,|"]', "".join(self.head(1)))))

    def add_detail(self, detail: str) -> None:
        self.details = f"{self.details} {detail}".strip()

    def check_offsets_have_one_text(self) -> None:
        if self.text_columns[1:]:
            raise ValueError(
                f"{self.name} marks entities, whose places count in one text, and there are "
                f"several text columns: {self.text_columns}. Give --text-column once."
            )

    @cached_property
    def is_collection(self) -> bool:
        return self.path != STANDARD_STREAM and is_collection(self.path)

    def head(self, n_lines: int = HEAD_LINES) -> list[str]:
        self._head += islice(self._stream, max(n_lines - len(self._head), 0))
        return self._head[:n_lines]

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line with its number, from 1."""
        return enumerate(chain(self._head, self._stream), start=1)

    def pieces(self) -> Iterator[tuple[Origin, str]]:
        """The text of each file or, if the options say so, of each line that is not empty."""
        if self.options.lines and not self.is_collection:
            lines = ((Origin(self.name, number), line) for number, line in self.lines())
        elif self.options.lines:
            lines = (
                (Origin(name, number), line)
                for name, text in self._texts()
                for number, line in enumerate(text.split("\n"), start=1)
            )
        else:
            return ((Origin(name), text) for name, text in self._texts())
        return ((origin, line.strip()) for origin, line in lines if line.strip())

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
        stream = sys.stdin.buffer if self.path == STANDARD_STREAM else self.path.open("rb")
        return decoded_lines(stream, self.name, self.options.encoding)
