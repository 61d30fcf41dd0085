"""Training our components of a pipeline, and the rule for when to tune them."""

import math
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from spacy_linclass.data.gold import labels_of, lost_mentions
from spacy_linclass.data.keys import CORPUS
from spacy_linclass.data.splits import hold_out
from spacy_linclass.messages import first_few
from spacy_linclass.pipeline.categorizer import MultilabelComponent
from spacy_linclass.pipeline.component import Component
from spacy_linclass.pipeline.components import Names, our_components


@dataclass(frozen=True)
class Tuning:
    """When to choose the penalty, the epoch and the threshold on a part of the training data.

    That takes five times as long, so unless the user asks, only multi-label data is tuned. It
    gains most.
    """

    asked: bool | None = None
    fewest_docs: int = 0
    most_docs: float = math.inf
    yields_to_threshold: bool = False
    """Whether a threshold that the user has set turns it off."""

    def applies_to(self, pipes: Iterable[Component], n_docs: int) -> bool:
        if self.asked is not None:
            return self.asked
        return self.fewest_docs <= n_docs <= self.most_docs and any(
            isinstance(pipe, MultilabelComponent)
            and not (self.yields_to_threshold and pipe.given_threshold is not None)
            for pipe in pipes
        )


USUAL_TUNING = Tuning()
REVIEW_TUNING = Tuning(most_docs=1000)
"""A review trains some twenty models, and tuning gains least where there is much data."""
CLASSIFIER_TUNING = Tuning(fewest_docs=250, yields_to_threshold=True)
"""`TextClassifier` shows no score that would betray a choice made on a handful of texts."""


class ReplacementWarning(UserWarning):
    """Weights that were trained for other labels are about to be lost."""


def fit_pipeline(
    nlp: Language,
    docs: Sequence[Doc],
    *,
    dev: Sequence[Doc] = (),
    progress: bool = False,
    components: Names = None,
    resume: bool = False,
) -> None:
    """Call `fit` on the named components, or else on all of ours. `dev` is for tuning."""
    pipes = our_components(nlp, components)
    if not resume:
        warn_of_replacement(pipes, docs)
    for pipe in pipes.values():
        pipe.fit(docs, dev=dev or None, resume=resume, nlp=nlp, progress=progress)
    if not resume:
        CORPUS.set(nlp, {"documents_are_lines": _are_lines(docs)})


def tune_and_fit(
    nlp: Language,
    docs: Sequence[Doc],
    tuning: Tuning,
    *,
    seed: int,
    progress: bool = False,
    components: Names = None,
) -> bool:
    """Train afresh on all the Docs. Where the rule applies, and they can spare a part, first choose
    the settings on that. Return whether any were chosen."""
    pipes = our_components(nlp, components).values()
    rest, part = hold_out(docs, seed=seed) if tuning.applies_to(pipes, len(docs)) else (docs, [])
    fit_pipeline(nlp, rest, dev=part, progress=progress, components=components)
    for pipe in pipes if part else ():
        pipe.refit(docs, progress=progress)
    return bool(part)


def warn_of_replacement(pipes: Mapping[str, Any], docs: Sequence[Doc]) -> None:
    """Before training, so that a caller who makes warnings errors loses nothing."""
    labels = labels_of(*docs).union(*(doc.cats for doc in docs))
    labels |= {mention.label for doc in docs for mention in lost_mentions(doc)}
    for name, pipe in pipes.items():
        if pipe.model.is_trained and (lost := set(pipe.labels) - labels):
            warnings.warn(
                f"Training replaces the weights of {name!r}, which has labels that this data "
                f"lacks ({first_few(lost)}). To keep it as it is, name only the others in "
                "`components`.",
                ReplacementWarning,
                stacklevel=3,
            )


def _are_lines(docs: Sequence[Doc]) -> bool:
    sample = docs[:: len(docs) // 100 + 1]
    return 2 * sum("\n" in doc.text.strip() for doc in sample) < len(sample)
