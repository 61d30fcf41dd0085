"""What every reader gives: a text, with its origin and whatever gold it has."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from spacy.tokens import Doc

from spacy_linclass.data.categories import Cats
from spacy_linclass.data.cells import Cells
from spacy_linclass.data.mention import Mention, Stretch
from spacy_linclass.data.origin import Origin

CATEGORIES: Stretch = (0, 0)
"""Among the settled stretches, it stands for the labels of the whole text."""


class Record(NamedTuple):
    """One text of a file, with its gold."""

    origin: Origin
    text: str
    cats: Cats | None = None
    mentions: tuple[Mention, ...] | None = None
    """None if entities are not annotated, which is not the same as having none."""
    unknown: tuple[Stretch, ...] = ()
    """Where entities are not annotated, but for the mentions."""
    rejected: tuple[Mention, ...] = ()
    """The spans that an annotator has called wrong."""
    mentions_file: str | None = None
    """Where the mentions stand, if that is not the text's own file."""
    tokens: tuple[Stretch, ...] = ()
    """The file's own, if it has any."""
    doc: Doc | None = None
    """Only from a file of Docs, which may hold any other annotation too."""
    cells: Cells = MappingProxyType({})
    """All of a table's row, as it stands there."""
    text_columns: tuple[str, ...] = ()
    features: Mapping[str, str] = MappingProxyType({})
    """The value in each feature column."""
    settled: tuple[Stretch, ...] = ()
    """Where a correction has changed or confirmed the gold."""

    @property
    def has_gold(self) -> bool:
        return self.cats is not None or self.mentions is not None
