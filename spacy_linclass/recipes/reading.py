"""Keeping with a pipeline how its training data was read, so that test data is read alike."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from spacy.language import Language

from spacy_linclass.formats.dataset import Reading, read_labelled
from spacy_linclass.formats.source import STANDARD_INPUT, ReadOptions

KEY = "linclass_reading"
"""In `nlp.meta`."""

OF_LABELS = ("label_separator", "fields")
OF_LAYOUT = ("format", "text_column", "label_column", "header", "lines", "offsets", "sheet")
"""What the labels mean holds for any file. The layout holds only for one with the same ending."""


def read_as_in_training(
    path: Path, nlp: Language, options: ReadOptions, keep_tokens: bool = False
) -> Reading:
    """A pipeline without components keeps the options. Any other fills in those not given."""
    if not nlp.pipe_names:
        reading = read_labelled(path, nlp, options, keep_tokens)
        used = {name: getattr(reading.options, name) for name in (*OF_LABELS, *OF_LAYOUT)}
        nlp.meta[KEY] = {"suffix": path.suffix.lower(), **used}
        return reading

    kept = nlp.meta.get(KEY, {})

    def read(names: tuple[str, ...]) -> Reading:
        recalled = {
            n: kept[n] for n in names if getattr(options, n) is None and kept.get(n) is not None
        }
        return read_labelled(path, nlp, replace(options, **recalled), keep_tokens, tuple(recalled))

    has_layout = any(kept.get(name) is not None for name in OF_LAYOUT)
    if has_layout and path != STANDARD_INPUT and kept["suffix"] == path.suffix.lower():
        with suppress(ValueError):  # if this file lacks those columns, it must tell its own
            return read((*OF_LABELS, *OF_LAYOUT))
    return read(OF_LABELS)
