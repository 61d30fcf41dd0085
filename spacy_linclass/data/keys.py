"""All that rides on a Doc, a span group or a pipeline's `meta`, for want of an argument to take it
through spaCy. The values are plain data, and `.spacy` files and saved pipelines hold them, so
neither a name nor a layout may change."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, cast

from spacy.language import Language
from spacy.tokens import Doc, SpanGroup

T = TypeVar("T")
Holder = Doc | SpanGroup | Language


@dataclass(frozen=True)
class Key(Generic[T]):
    """One entry of `doc.user_data`, `group.attrs` or `nlp.meta`."""

    name: str
    default: T

    def get(self, holder: Holder) -> T:
        return cast(T, _entries(holder).get(self.name, self.default))

    def set(self, holder: Holder, value: T) -> None:
        """The default is not stored."""
        if value == self.default:
            self.clear(holder)
        else:
            _entries(holder)[self.name] = value

    def clear(self, holder: Holder) -> None:
        _entries(holder).pop(self.name, None)


def _entries(holder: Holder) -> dict[str, Any]:
    if isinstance(holder, Doc):
        return holder.user_data
    return holder.meta if isinstance(holder, Language) else holder.attrs


# On a Doc

USER_ID = Key[object]("id", None)
"""Set by the user, on a Doc that was not read from a file."""

ORIGIN = Key[tuple[str, str, int | None, Sequence[str]] | None]("linclass_provenance", None)
"""The id, the file, the line and, if the text was joined from several columns, their cells."""

SPREADSHEET_ROW = Key[int | None]("linclass_row", None)
"""If it is not the line."""

SETTLED = Key[Sequence[tuple[int, int]]]("linclass_settled", [])
"""As in a `Record`."""

FEATURE_CELLS = Key[Mapping[str, str]]("linclass_cells", {})
"""Each feature column's cell."""

TEXT_COLUMNS = Key[Sequence[str]]("linclass_text_columns", [])
"""The names of the columns that the text was taken from."""

LOST_MENTIONS = Key[Sequence[tuple[int, int, str, str]]]("linclass_lost_mentions", [])
"""The gold mentions that `doc.ents` or a group cannot hold, each with its kind of fault."""

LOST_FROM = Key[str | None]("linclass_lost_from", None)
"""The key of that group, or "" for `doc.ents`. Where an older file does not say, it may be any."""

REJECTED_MENTIONS = Key[Sequence[tuple[int, int, str]]]("linclass_rejected_mentions", [])
"""The spans that an annotator has called wrong. Their tokens may still be in other entities."""

SAMPLE_WEIGHT = Key("linclass_sample_weight", 1.0)
"""How much a gold Doc counts in training."""

IS_VARIANT = Key("linclass_variant", False)
"""Marks the augmenter's Docs, which must not be held out from the document that they came from."""

IS_TAUGHT = Key("linclass_taught", False)
"""Marks a Doc whose gold is a teacher's. It calibrates nothing, and does not count as seen."""

# On a span group

UNKNOWN_STRETCHES = Key[Sequence[tuple[int, int]]]("linclass_unknown", [])
"""The characters that have no annotation."""

# In a pipeline's meta

READING = Key[Mapping[str, Any]]("linclass_reading", {})
"""The options with which the training data was read, and under `plan` its format and roles."""

CORPUS = Key[Mapping[str, bool]]("linclass", {})
"""What the training data was like: `documents_are_lines`."""

TEACHERS = Key[Mapping[str, Any]]("linclass_teachers", {})
"""For each component that had one: its name, how much it taught, and the scores of that."""

PERFORMANCE = Key[Mapping[str, Any]]("performance", {})
"""Scores, under the names that spaCy gives them."""

CLASSES = Key[Mapping[str, Any]]("linclass_classes", {})
"""A `TextClassifier`'s classes in their own types, and the form that they came in."""
