"""What every reader gives: a text, with its origin and whatever gold it has."""

from dataclasses import dataclass, field, replace

from spacy.tokens import Doc

from spacy_linclass.data.categories import Cats
from spacy_linclass.data.cells import Cells, cells_of
from spacy_linclass.data.gold import lost_mentions
from spacy_linclass.data.keys import TEXT_COLUMNS
from spacy_linclass.data.mention import Mention
from spacy_linclass.data.origin import Origin


@dataclass(frozen=True)
class Record:
    """One text of a file, with its gold."""

    origin: Origin
    text: str
    cats: Cats | None = None
    mentions: tuple[Mention, ...] | None = None
    """None if entities are not annotated, which is not the same as having none."""
    unknown: tuple[tuple[int, int], ...] = ()
    """Stretches of characters whose entities are not annotated."""
    doc: Doc | None = None
    """The text as the file tokenizes it, if it does."""
    cells: Cells = field(default_factory=dict)
    """All of a table's row, as it stands there."""
    text_columns: tuple[str, ...] = ()
    features: dict[str, str] = field(default_factory=dict)
    """The value in each feature column."""

    @classmethod
    def of_doc(cls, origin: Origin, doc: Doc) -> "Record":
        spans = [*map(Mention.of, doc.ents), *lost_mentions(doc)]
        mentions = (replace(span, line=origin.line or 0) for span in spans)
        cats = {label: value for label, value in doc.cats.items() if value is not None} or None
        columns = tuple(TEXT_COLUMNS.get(doc))
        record = cls(origin, doc.text, cats, doc=doc, text_columns=columns, features=cells_of(doc))
        if not (spans or doc.has_annotation("ENT_IOB")):
            return record
        unknown = tuple((t.idx, t.idx + len(t)) for t in doc if not t.ent_iob)
        return replace(record, mentions=tuple(mentions), unknown=unknown)

    def with_id(self, own_id: str | None) -> "Record":
        return replace(self, origin=self.origin._replace(own_id=own_id))
