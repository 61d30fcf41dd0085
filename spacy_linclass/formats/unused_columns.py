"""Naming the columns that training leaves out, with the flags that would use them."""

import re
import shlex
from collections.abc import Sequence

from spacy_linclass.formats.columns import plain_name
from spacy_linclass.formats.dataset import Reading
from spacy_linclass.formats.named_rows import feature_value

COLUMNS_NAMED = 12
BETWEEN_WORDS = re.compile(r"[^\W\d]\W* \W*[^\W\d]")


def unused_columns(reading: Reading) -> str:
    first, names = reading.records[0], reading.unused[:COLUMNS_NAMED]
    texts, features = [], []
    for name in names:
        cells = [cell for each in reading.records if (cell := feature_value(each.cells.get(name)))]
        if _are_categories(cells):
            features.append(name)
        elif _are_texts(cells):
            texts.append(name)
    listed = ", ".join(map(repr, names)) + ", ..." * (len(reading.unused) > len(names))
    if not (texts or features):
        return f"Columns left out: {listed}. --text-column and --feature-column add columns."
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
