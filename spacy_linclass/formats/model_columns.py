"""The columns that a pipeline was trained on, and a Doc made from them."""

from collections.abc import Mapping
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from spacy_linclass.formats.columns import TEXT_NAMES, Columns
from spacy_linclass.formats.drafts import key_of
from spacy_linclass.formats.named_rows import check_columns, features_of, text_of
from spacy_linclass.textcat.cells import with_cells
from spacy_linclass.textcat.settings import CategorizerSettings

READING = "linclass_reading"
"""The key in `nlp.meta` of the options with which the command read the training data."""


def doc_from_row(nlp: Language, row: Mapping[str, Any]) -> Doc:
    """A Doc for `nlp(doc)` or `nlp.pipe`, from the columns that the pipeline was trained on.

    The row is any mapping from the names of columns to cells, or a row of pandas.
    """
    named: Any = row._asdict() if hasattr(row, "_asdict") else row  # as `itertuples` gives it
    if not hasattr(named, "keys") or getattr(named, "ndim", 1) != 1:
        raise TypeError(
            f"Give one row with named cells, such as a dict, not a {type(row).__name__}."
        )
    cells, columns = {str(name): cell for name, cell in dict(named).items()}, columns_of(nlp)
    text = columns.text or (key_of(cells, None, TEXT_NAMES) or TEXT_NAMES[0],)
    check_columns(cells, (*text, *columns.features), "The row")
    return with_cells(nlp.make_doc(text_of(cells, text)), features_of(cells, columns.features))


def columns_of(nlp: Language) -> Columns:
    """The columns of all its categorizers. A tagger has only the --text-column of training."""
    of_pipes = (getattr(getattr(p, "estimator", None), "settings", None) for _, p in nlp.pipeline)
    settings = [each for each in of_pipes if isinstance(each, CategorizerSettings)]
    texts = [tuple(each.text_columns) for each in settings if each.text_columns]
    if nlp.pipe_names and isinstance(given := nlp.meta.get(READING, {}).get("text_column"), str):
        texts.append((given,))
    features = dict.fromkeys(name for each in settings for name in each.feature_columns)
    # A Doc has one text for all components, so it is the fullest that any of them knows.
    return Columns(max(texts, key=len, default=()), tuple(features))
