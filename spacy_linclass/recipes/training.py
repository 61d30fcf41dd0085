"""Holding data out, and training our components of a pipeline.

Copies of a text stay on one side of a split, or a score would measure memory.
"""

import random
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from spacy_linclass.display.tables import first_few
from spacy_linclass.formats.gold_spans import all_spans, labels_of
from spacy_linclass.formats.mentions import lost_mentions
from spacy_linclass.pipeline.seen_texts import text_key
from spacy_linclass.recipes.setup import FACTORIES, MULTILABEL, TAGGER
from spacy_linclass.textcat.labels import true_labels

DEV_SHARE = 0.2
FEWEST_TO_SPLIT = 10
"""Different texts."""

Split = tuple[list[Doc], list[Doc]]
Names = Sequence[str] | str | None


class ReplacementWarning(UserWarning):
    """Weights that were trained for other labels are about to be lost."""


def hold_out(docs: Sequence[Doc], share: float = DEV_SHARE, seed: int = 0) -> Split:
    """A training part and a dev part, with like shares of each label.

    No label leaves training, and no text is in both parts.
    """
    if not 0 <= share < 1:
        raise ValueError(f"The dev share must be at least 0 and under 1, not {share}.")
    groups = _in_mixed_order(docs, seed)
    left = Counter(label for group in groups for label in labels_of(*group))
    held: set[Doc] = set()
    for position, group in enumerate(groups * (len(groups) >= FEWEST_TO_SPLIT)):
        is_due = int((position + 1) * share) > int(position * share)
        if is_due and all(left[label] > 1 for label in labels_of(*group)):
            left.subtract(labels_of(*group))
            held.update(group)
    return [doc for doc in docs if doc not in held], [doc for doc in docs if doc in held]


def in_folds(docs: Sequence[Doc], folds: int, seed: int) -> Iterator[Split]:
    """For each fold, the other documents and its own."""
    groups = _in_mixed_order(docs, seed)
    if not 2 <= folds <= len(groups):
        raise ValueError(
            f"{len(groups)} different texts cannot be cross-validated in {folds} folds."
        )
    for fold in range(folds):
        rest = [doc for i, group in enumerate(groups) if i % folds != fold for doc in group]
        yield rest, [doc for group in groups[fold::folds] for doc in group]


def our_components(nlp: Language, names: Names = None) -> dict[str, Any]:
    """In the pipeline's order: those that are named, or else all."""
    found = {n: pipe for n, pipe in nlp.pipeline if nlp.get_pipe_meta(n).factory in FACTORIES}
    if not found:
        raise ValueError(f"The pipeline has no linclass component, only {nlp.pipe_names}.")
    if names is None:
        return found
    names = [names] if isinstance(names, str) else names
    if not names or not found.keys() >= set(names):
        raise ValueError(f"`components` must name some of {list(found)}, not {list(names)}.")
    return {name: pipe for name, pipe in found.items() if name in names}


def taught_by(nlp: Language, docs: Sequence[Doc]) -> list[str]:
    """Those of our components that these Docs have gold for. Of several categorizers, or several
    taggers, it must share a label with the Docs."""
    pipes, labels, names = our_components(nlp), labels_of(*docs), []
    for is_tagger, has_gold in (True, all_spans), (False, attrgetter("cats")):
        alike = [name for name, pipe in pipes.items() if (pipe.kind == TAGGER) == is_tagger]
        if any(map(has_gold, docs)):
            names += [x for x in alike if not alike[1:] or labels.intersection(pipes[x].labels)]
    return names


def tunes_by_default(nlp: Language, components: Names = None) -> bool:
    """Tuning takes four times as long, but multi-label data gains most from it."""
    return any(pipe.kind == MULTILABEL for pipe in our_components(nlp, components).values())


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
        nlp.meta["linclass"] = {"documents_are_lines": _are_lines(docs)}


def tune_and_fit(
    nlp: Language, docs: Sequence[Doc], *, seed: int, progress: bool, components: Names = None
) -> bool:
    """Choose the settings on a part of the Docs, and then train on all.

    Return False if they are too few to spare a part, and were trained on without tuning.
    """
    rest, part = hold_out(docs, seed=seed)
    fit_pipeline(nlp, rest, dev=part, progress=progress, components=components)
    if part:
        for pipe in our_components(nlp, components).values():
            pipe.refit(docs, progress=progress)
    return bool(part)


def warn_of_replacement(pipes: Mapping[str, Any], docs: Sequence[Doc]) -> None:
    """Before training, so that a caller who makes warnings errors loses nothing."""
    labels = labels_of(*docs).union(*(doc.cats for doc in docs))
    labels |= {label for doc in docs for _, _, label in lost_mentions(doc)}
    for name, pipe in pipes.items():
        if pipe.model.is_trained and (lost := set(pipe.labels) - labels):
            warnings.warn(
                f"Training replaces the weights of {name!r}, which has labels that this data "
                f"lacks ({first_few(lost)}). To keep it as it is, name only the others in "
                "`components`.",
                ReplacementWarning,
                stacklevel=3,
            )


def _in_mixed_order(docs: Sequence[Doc], seed: int) -> list[list[Doc]]:
    """Each text's copies: shuffled, then sorted by label, so that every k-th is a fair sample."""
    copies = defaultdict(list)
    for doc in docs:
        copies[text_key(doc)].append(doc)
    shuffled = random.Random(seed).sample(list(copies.values()), len(copies))
    return sorted(shuffled, key=lambda group: (_categories(group[0]), bool(all_spans(group[0]))))


def _categories(doc: Doc) -> list[str]:
    return sorted(true_labels(doc.cats))


def _are_lines(docs: Sequence[Doc]) -> bool:
    sample = docs[:: len(docs) // 100 + 1]
    return 2 * sum("\n" in doc.text.strip() for doc in sample) < len(sample)
