"""Naming the columns that training leaves out, with the flags for those that are safe to use."""

import re
import shlex
from collections.abc import Sequence

from spacy_linclass.formats.checks import gives_label
from spacy_linclass.formats.columns import plain_name
from spacy_linclass.formats.plan import Reading, Role
from spacy_linclass.formats.rows.cells import feature_value

COLUMNS_NAMED = 12
BETWEEN_WORDS = re.compile(r"[^\W\d]\W* \W*[^\W\d]")
ABOUT_LABELS = re.compile(
    r"label|categor|class|intent|topic|tags?$|sentiment|target|coarse|fine|gold|answer|annotat"
    r"|predict|guess|score|rating|stars|confiden|notes?$|comments$|reason|rationale"
    r"|explanation|split$|fold$"
)
"""In the names of columns that are made when a text is labelled, so that new texts lack them."""


def unused_columns(reading: Reading) -> str | None:
    plan, records = reading.plan, reading.records
    first, texts, features = records[0], [], []
    if not (first.cells and (names := plan.names(Role.LEFT_OUT))):
        return None
    only_categories = not plan.names(Role.SPANS, Role.TAGS)
    for name in names[:COLUMNS_NAMED] if only_categories else ():
        raw = [record.cells.get(name) for record in records]
        if ABOUT_LABELS.search(plain_name(name)) or any(isinstance(x, list | dict) for x in raw):
            continue
        cells = list(map(feature_value, raw))
        filled = list(filter(None, cells))
        if not gives_label(cells, records, share=0.75):
            features += [name] * _are_categories(filled)
            texts += [name] * (not _are_categories(filled) and _are_texts(filled))
    listed = ", ".join(map(repr, names[:COLUMNS_NAMED])) + ", ..." * (len(names) > COLUMNS_NAMED)
    if not (texts or features):
        return f"Columns left out: {listed}."
    # A flag replaces what was found without one, so the columns in use are named again.
    order = {plain_name(name): i for i, name in enumerate(first.cells)}
    texts = sorted([*texts, *first.text_columns], key=lambda x: order.get(plain_name(x), 0))
    flags = [f"--text-column {shlex.quote(x)}" for x in texts]
    flags += [f"--feature-column {shlex.quote(x)}" for x in (*first.features, *features)]
    return f"Columns left out: {listed}. To use more, give {' '.join(flags)}"


def _are_categories(cells: Sequence[str]) -> bool:
    """Short, and each found twice on average."""
    return 2 * len(set(cells)) <= len(cells) and sum(x.count(" ") for x in cells) < 2 * len(cells)


def _are_texts(cells: Sequence[str]) -> bool:
    return 2 * sum(bool(BETWEEN_WORDS.search(cell)) for cell in cells) > len(cells)
