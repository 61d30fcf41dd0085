"""The tagger's part in the search for conjunctions: cross-validating a list of templates."""

import warnings
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from spacy_linclass.decoding.schemes import UNKNOWN, spans_of
from spacy_linclass.features.search import Trial, select_conjunctions
from spacy_linclass.pipeline.examples import Pair

if TYPE_CHECKING:
    from spacy_linclass.pipeline.tagger import Tagger

SEARCH_FOLDS = 3


def search_templates(tagger: "Tagger", pairs: Sequence[Pair], seconds: float) -> list[str]:
    if len(pairs) < SEARCH_FOLDS:
        raise ValueError(f"The search holds data out, and needs {SEARCH_FOLDS} or more examples.")
    folds = [pairs[fold::SEARCH_FOLDS] for fold in range(SEARCH_FOLDS)]
    labels = sorted(tagger._gold_labels(pairs))
    tokens, gold_types, gold_begins = tagger._annotated(
        [pair for fold in folds for pair in fold], labels
    )
    is_unknown = gold_types == UNKNOWN

    def try_out(templates: list[str]) -> Trial:
        twin, found = copy(tagger), []
        twin._settings, twin._added_labels = (
            replace(tagger._settings, templates=templates),
            labels,
        )
        for fold in folds:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # or each would be repeated for every trial
                rest = [pair for other in folds if other is not fold for pair in other]
                twin._fit_afresh(rest, [], lambda: None)
            held_out, types, _ = twin._annotated(fold, labels)
            found.append(twin._decode(held_out, types == UNKNOWN, twin.model.weights)[:2])
        types, begins = map(np.concatenate, zip(*found, strict=True))
        firsts = [span[0] for span in spans_of(types, begins) ^ spans_of(gold_types, gold_begins)]
        wrong = np.flatnonzero((types != gold_types) & ~is_unknown)
        one_of = np.eye(len(labels) + 1)
        mistakes = np.histogram(firsts, tokens.starts)[0].astype(np.float64)
        return Trial(mistakes, wrong, one_of[gold_types[wrong]] - one_of[types[wrong]])

    return select_conjunctions(tagger._settings.templates, tokens, try_out, seconds)
