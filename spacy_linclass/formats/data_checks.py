"""Signs that a column was taken for what it is not, or that labels are misspelled."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence

from spacy_linclass.data.categories import MAX_LABELS, true_labels
from spacy_linclass.data.faults import DOUBTS, warn
from spacy_linclass.data.origin import Origin
from spacy_linclass.data.record import Record
from spacy_linclass.formats.entity_cells import SPAN_LIST
from spacy_linclass.formats.label_cells import MISSING, items_of

FEATURE_DOUBTS = "doubts about feature columns"


def check_features(records: Sequence[Record], name: str) -> None:
    columns: dict[str, Counter[str]] = defaultdict(Counter)
    for record in records:
        for column, value in record.features.items():
            columns[column].update([value] if value else [])
    for column, values in columns.items():
        if not values:
            warn(Origin(name), FEATURE_DOUBTS, f"the feature column {column!r} is empty")
        elif _nearly_all_differ(len(values), values.total()):
            problem = f"the feature column {column!r} has a different value in nearly every row"
            advice = "Group its values, or give it to --text-column if it holds text"
            warn(
                Origin(name), FEATURE_DOUBTS, f"{problem}, so it tells little of new rows. {advice}"
            )


def check_labels(records: Sequence[Record], name: str) -> None:
    first_seen: dict[str, Origin] = {}
    sizes: Counter[str] = Counter()
    for record in records:
        sizes.update(true_labels(record.cats or {}))
        for label in (*(record.cats or ()), *(m.label for m in record.mentions or ())):
            first_seen.setdefault(label, record.origin)
    if len(first_seen) > MAX_LABELS:
        raise ValueError(
            f"{name} has {len(first_seen):,} labels, and the limit is {MAX_LABELS:,}. Is "
            "--label-column right?"
        )
    if _nearly_all_differ(len(sizes), len(records)):
        warn(Origin(name), DOUBTS, "nearly every label differs, so check --label-column")
    spelled: dict[str, str] = {}
    for label, origin in first_seen.items():
        if (other := spelled.setdefault(_normalised(label), label)) != label:
            what = "case" if other.casefold() == label.casefold() else "spelling"
            warn(origin, DOUBTS, f"the labels {other!r} and {label!r} differ only in {what}")
        elif items_of(label) or SPAN_LIST.match(label):
            warn(origin, DOUBTS, f"{label[:60]!r} looks like a list, but is read as one label")
        elif label in MISSING - {"nan"}:  # which is also the code of a language
            warn(origin, DOUBTS, f"{label!r} looks like a missing value, but is read as a label")
        elif sizes[label] == 1 and sizes.total() > 5 * len(sizes):
            warn(origin, DOUBTS, f"no other document has the label {label!r}")


def _normalised(label: str) -> str:
    """The same for `Lost card`, `lost_card.` and its full-width letters, or for 1 and 1.0."""
    plain = unicodedata.normalize("NFKC", label).casefold().removesuffix(".0").rstrip(".")
    return re.sub(r"(?<=\w)[ _-](?=\w)", "", plain)


def _nearly_all_differ(n_values: int, n_rows: int) -> bool:
    return n_values >= 5 and 10 * n_values > 9 * n_rows
