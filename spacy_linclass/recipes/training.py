"""Holding data out, and training all our components of a pipeline."""

import random
from collections import Counter
from collections.abc import Sequence
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from spacy_linclass.recipes.setup import FACTORIES, MULTILABEL
from spacy_linclass.textcat.labels import true_labels

DEV_SHARE = 0.2
FEWEST_TO_SPLIT = 10


def our_components(nlp: Language) -> dict[str, Any]:
    found = {n: pipe for n, pipe in nlp.pipeline if nlp.get_pipe_meta(n).factory in FACTORIES}
    if not found:
        raise ValueError(f"The pipeline has no linclass component, only {nlp.pipe_names}.")
    return found


def in_mixed_order(docs: Sequence[Doc], seed: int) -> list[Doc]:
    """Shuffled, then grouped by label, so that every k-th document is a fair sample."""
    shuffled = random.Random(seed).sample(list(docs), len(docs))
    return sorted(shuffled, key=lambda doc: (sorted(true_labels(doc.cats)), bool(doc.ents)))


def hold_out(
    docs: Sequence[Doc], share: float = DEV_SHARE, seed: int = 0
) -> tuple[list[Doc], list[Doc]]:
    """A training part and a dev part, with like shares of each label. No label leaves training."""
    if not 0 <= share < 1:
        raise ValueError(f"The dev share must be at least 0 and under 1, not {share}.")
    left = Counter(label for doc in docs for label in labels_of(doc))
    held: set[Doc] = set()
    for position, doc in enumerate(in_mixed_order(docs, seed) * (len(docs) >= FEWEST_TO_SPLIT)):
        is_due = int((position + 1) * share) > int(position * share)
        if is_due and all(left[label] > 1 for label in labels_of(doc)):
            left.subtract(labels_of(doc))
            held.add(doc)
    return [doc for doc in docs if doc not in held], [doc for doc in docs if doc in held]


def tunes_by_default(nlp: Language) -> bool:
    """Tuning takes four times as long, but multi-label data gains much from its threshold."""
    return any(nlp.get_pipe_meta(name).factory == MULTILABEL for name in nlp.pipe_names)


def fit_pipeline(
    nlp: Language, docs: Sequence[Doc], *, dev: Sequence[Doc] = (), progress: bool = False
) -> None:
    """Call `fit` on each of our components, in their order. `dev` is for tuning."""
    for pipe in our_components(nlp).values():
        pipe.fit(docs, dev=dev or None, progress=progress)
    nlp.meta["linclass"] = {"documents_are_lines": _are_lines(docs)}


def labels_of(doc: Doc) -> set[str]:
    return {*true_labels(doc.cats), *(entity.label_ for entity in doc.ents)}


def _are_lines(docs: Sequence[Doc]) -> bool:
    sample = docs[:: len(docs) // 100 + 1]
    return 2 * sum("\n" in doc.text.strip() for doc in sample) < len(sample)
