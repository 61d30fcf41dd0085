"""What every file format gives: a reader, and how sure it is that some data is its own."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import IntEnum

from spacy_linclass.data.record import Record
from spacy_linclass.formats.source import Source

COLUMNS = ("text_column", "label_column")
ROW_COLUMNS = (*COLUMNS, "feature_column", "id_column")
"""For formats with a document in each row."""


class Certainty(IntEnum):
    """The surest format reads the data. If several are the surest, the user must choose."""

    NO = 0
    POSSIBLE = 1
    """It could read the data, though nothing speaks for it."""
    LIKELY = 2
    """The content looks like it, or the file's ending names it."""
    SURE = 3
    """Both do, or the content could be nothing else."""


@dataclass(frozen=True)
class Format:
    """One way to read data."""

    name: str
    """For --format."""
    description: str
    read: Callable[[Source], Iterator[Record]]
    certainty: Callable[[Source], Certainty]
    """Looks at the ending and at `source.head()`, and takes linear time."""
    suffixes: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    """The fields of `ReadOptions` that it heeds, besides those that all formats do."""
    reads_folders: bool = False
    """If not, it is recognised only in single files, and --format applies it to each file."""
    is_text: bool = True
    """If not, it is recognised by its ending alone, and no other format looks at the file."""

    @property
    def has_columns(self) -> bool:
        return "text_column" in self.options
