"""Applying a pipeline to a file of texts, and declining where it is not sure."""

import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language

from spacy_linclass.data.cells import Cells
from spacy_linclass.data.origin import STANDARD_STREAM, origin_of
from spacy_linclass.data.prediction import Prediction
from spacy_linclass.formats.options import ReadOptions
from spacy_linclass.pipeline.categorizer import MultilabelComponent
from spacy_linclass.pipeline.components import categorizers_of, our_components
from spacy_linclass.pipeline.predictions import predictions
from spacy_linclass.pipeline.tagger import TaggerComponent
from spacy_linclass.recipes.reading import new_docs


class PredictedRow(NamedTuple):
    """A prediction, with the id and the other cells of its text."""

    prediction: Prediction
    id: str
    cells: Cells


def predict(
    nlp: Language, path: Path, options: ReadOptions, threshold: float | None = None
) -> Iterator[PredictedRow]:
    """Answers under the threshold are left out: entities, labels among several, or the one label.

    This sets the components' own thresholds. A blank text gets no label in any case.
    """
    is_typed = path == STANDARD_STREAM and sys.stdin.isatty()
    docs = new_docs(path, nlp, options)
    for pipe in our_components(nlp).values() if threshold is not None else ():
        if isinstance(pipe, TaggerComponent | MultilabelComponent):
            pipe.set_threshold(threshold)
    lowest = {x.name: (threshold or 0) * x.is_exclusive for x in categorizers_of(nlp)}
    found = predictions(nlp, docs, batch_size=1 if is_typed else None)
    return (
        PredictedRow(_declined(each, lowest), origin_of(each.doc, number).id, cells)
        for number, (each, cells) in enumerate(found, start=1)
    )


def _declined(prediction: Prediction, lowest: Mapping[str, float]) -> Prediction:
    for name, answer in prediction.answers.items():
        is_blank = not answer.confidence and not prediction.doc.text.strip()
        if is_blank or answer.confidence < lowest[name]:
            prediction.answers[name] = answer._replace(labels=[])
    return prediction
