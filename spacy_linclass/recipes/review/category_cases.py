"""A categorizer's answers beside the gold."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from spacy.tokens import Doc

from spacy_linclass.display.explanation import Explanation
from spacy_linclass.display.review import Case, Document, Kind
from spacy_linclass.linear.arrays import Doubles
from spacy_linclass.recipes.review.models import ModelRun, probabilities
from spacy_linclass.recipes.review.suspicion import under_labels
from spacy_linclass.recipes.scoring import Judged
from spacy_linclass.textcat.labels import true_labels

SMALLEST_PROBABILITY = 1e-300


class AnsweredDoc(NamedTuple):
    """One document, with its gold and one categorizer's answer."""

    judged: Judged
    gold: tuple[str, ...]
    bare: Doc
    """The Doc that was predicted on."""
    pipe: Any
    """The categorizer, or None if its fold had too few labels to train it."""


def rows_of(
    runs: Sequence[ModelRun], name: str, labels: Sequence[str], *, is_exclusive: bool
) -> tuple[list[AnsweredDoc], Doubles]:
    """The documents, and a matrix of their labels' probabilities: as logs if exclusive."""
    rows, matrices, wanted = [], [], set(labels)
    for nlp, predicted, *_ in runs:
        pipe: Any = nlp.get_pipe(name)
        pipe = pipe if pipe.labels else None
        bare = {example.reference: example.predicted for example in predicted.examples}
        own = [
            AnsweredDoc(
                each,
                tuple(sorted(wanted.intersection(true_labels(each.gold.cats)))),
                bare[each.gold],
                pipe,
            )
            for each in predicted.judged[name]
        ]
        own = [row for row in own if row.gold or not is_exclusive]
        matrix = np.zeros((len(own), len(labels)))
        if pipe and own:
            shares = probabilities(pipe, [row.bare for row in own])
            if is_exclusive:
                logs = np.log(shares.clip(min=SMALLEST_PROBABILITY))
                matrix = under_labels(logs, pipe.labels, labels)
            else:
                matrix[:, [labels.index(label) for label in pipe.labels]] = shares
        rows += own
        matrices.append(matrix)
    return rows, np.vstack(matrices)


def single_label_case(row: AnsweredDoc, suspicion: float, document: Document) -> Case:
    answer, [gold] = tuple(row.judged.labels), row.gold
    return Case(
        document,
        Kind.RIGHT if answer == row.gold else Kind.WRONG_LABEL,
        row.gold,
        answer,
        row.judged.confidence if row.pipe else None,
        suspicion,
        partial(explained, row.pipe, row.bare, None if answer == row.gold else gold),
        line=document.line,
        label=gold,
    )


def multi_label_cases(
    row: AnsweredDoc, shares: Mapping[str, float], document: Document, *, is_complete: bool
) -> Iterator[Case]:
    """One for each label that is given or answered, the most doubtful first; else for the closest.

    All have the document's suspicion: 1 - the probability of its gold, over all known labels.
    """
    known = [x for x in shares if is_complete or x in row.judged.gold.cats]
    doubts = {x: 1 - shares[x] if x in row.gold else shares[x] for x in known}
    suspicion = 1 - float(np.prod([1 - doubt for doubt in doubts.values()]))
    answer = tuple(row.judged.labels)
    ranked = sorted(known, key=lambda x: ((x in row.gold) == (x in answer), -doubts[x]))
    for label in [x for x in ranked if x in row.gold or x in answer] or ranked[:1]:
        is_gold, is_answered = label in row.gold, label in answer
        yield Case(
            document,
            Kind.RIGHT if is_gold == is_answered else Kind.MISS if is_gold else Kind.FALSE_ALARM,
            row.gold,
            answer,
            shares[label] if is_answered else None,
            suspicion,
            partial(explained, row.pipe, row.bare, label),
            line=document.line,
            label=label,
        )


def explained(pipe: Any, doc: Doc, label: str | None) -> Explanation | None:
    """`label` against the best other label, or else the answer against its runner-up."""
    if not hasattr(pipe, "explain"):
        return None
    why: Explanation = pipe.explain(doc, label if label in pipe.labels else None)
    is_unknown = label is not None and label not in pipe.labels
    return replace(why, note=f"The model does not know the label {label}.") if is_unknown else why
