"""What every reader gives: texts, each with its place and whatever labels it has."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from spacy.tokens import Doc

from spacy_linclass.formats.data_warnings import Place
from spacy_linclass.formats.mentions import Mention, lost_mentions
from spacy_linclass.textcat.cells import TEXT_COLUMNS, cells_of

Cats = dict[str, float]


@dataclass(frozen=True)
class Record:
    """One text of a file, with its gold."""

    place: Place
    text: str
    cats: Cats | None = None
    mentions: tuple[Mention, ...] | None = None
    """None if entities are not annotated, which is not the same as having none."""
    unknown: tuple[tuple[int, int], ...] = ()
    """Stretches of characters whose entities are not annotated."""
    own_id: str | None = None
    doc: Doc | None = None
    """The text as the file tokenizes it, if it does."""
    cells: Mapping[str, Any] = field(default_factory=dict)
    """All of a table's row, as it stands there."""
    text_columns: tuple[str, ...] = ()
    features: dict[str, str] = field(default_factory=dict)
    """The value in each feature column."""

    @classmethod
    def of_doc(cls, place: Place, doc: Doc) -> "Record":
        spans = [(e.start_char, e.end_char, e.label_) for e in doc.ents] + lost_mentions(doc)
        mentions = (Mention(*span, place.line or 0) for span in spans)
        cats = {label: value for label, value in doc.cats.items() if value is not None} or None
        columns = tuple(doc.user_data.get(TEXT_COLUMNS, ()))
        record = cls(place, doc.text, cats, doc=doc, text_columns=columns, features=cells_of(doc))
        if not (spans or doc.has_annotation("ENT_IOB")):
            return record
        unknown = tuple((t.idx, t.idx + len(t)) for t in doc if not t.ent_iob)
        return replace(record, mentions=tuple(mentions), unknown=unknown)

    @property
    def id(self) -> str:
        file, line = self.place
        return self.own_id or (file if line is None else f"{file}:{line}")


def clean_label(label: str) -> str:
    """Without stray spaces, and with accents composed, as macOS leaves them apart in file names."""
    return unicodedata.normalize("NFC", " ".join(label.replace("\u200b", "").split()))


def as_cats(labels: list[str]) -> Cats:
    return dict.fromkeys(filter(None, map(clean_label, labels)), 1.0)
