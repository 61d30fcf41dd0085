"""Keeping with a pipeline how its training data was read, so that test data is read alike."""

import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from spacy.language import Language

from spacy_linclass.formats.catalog import BY_SUFFIX
from spacy_linclass.formats.columns import column_number
from spacy_linclass.formats.dataset import Reading, check_fields, read_labelled
from spacy_linclass.formats.label_cells import FOUND_SEPARATOR
from spacy_linclass.formats.model_columns import READING, columns_of
from spacy_linclass.formats.source import STANDARD_INPUT, ReadOptions

OF_LABELS = ("label_separator", "fields", "spans_key")
OF_LAYOUT = ("format", "text_column", "label_column", "header", "lines", "offsets", "sheet")
"""What the labels mean holds for any file. The layout holds only for one with the same ending."""


def read_as_in_training(
    paths: Sequence[Path], nlp: Language, options: ReadOptions
) -> list[Reading]:
    """A pipeline without components keeps the options. Any other fills in those not given."""
    if nlp.pipe_names:
        readings = [_read_alike(path, nlp, options) for path in paths]
    else:
        readings = [read_labelled(path, nlp, options) for path in paths]
        found = (each.options for each in readings if each.options.label_separator)
        first = next(found, options)
        used = {name: getattr(first, name) for name in (*OF_LABELS, *OF_LAYOUT)}
        nlp.meta[READING] = {"suffix": paths[0].suffix.lower(), **used}
        if first.label_separator != options.label_separator:
            nlp.meta[READING][FOUND_SEPARATOR] = True
    check_fields(readings, options.fields)
    return readings


def _read_alike(path: Path, nlp: Language, options: ReadOptions) -> Reading:
    kept = dict(nlp.meta.get(READING, {}))
    # A categorizer knows its text columns by name, and finds them in any order.
    if columns_of(nlp).text not in [(), (kept.get("text_column"),)]:
        kept["text_column"] = None

    def read(names: tuple[str, ...]) -> Reading:
        recalled = {
            n: kept[n] for n in names if getattr(options, n) is None and kept.get(n) is not None
        }
        found = [FOUND_SEPARATOR] * (FOUND_SEPARATOR in kept and "label_separator" in recalled)
        completed = replace(options, **recalled)
        return read_labelled(path, nlp, completed, (*recalled, *found))

    has_layout = any(kept.get(name) is not None for name in OF_LAYOUT)
    if has_layout and path != STANDARD_INPUT and kept["suffix"] == path.suffix.lower():
        with suppress(ValueError):  # if this file lacks those columns, it must tell its own
            return _warning_only_if_read(lambda: read((*OF_LABELS, *OF_LAYOUT)))
    label = kept.get("label_column")
    if label and column_number(label) is None and path.suffix.lower() in BY_SUFFIX:
        with suppress(ValueError):  # a name, unlike a number, holds in any table
            return _warning_only_if_read(lambda: read((*OF_LABELS, "label_column")))
    return read(OF_LABELS)


def _warning_only_if_read(read: Callable[[], Reading]) -> Reading:
    """An attempt that fails may first have warned of every row."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        reading = read()
    for each in caught:
        warnings.warn(each.message, stacklevel=2)
    return reading
