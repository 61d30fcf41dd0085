"""From predicted and gold Docs to scores, and what was taken for what."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from spacy.scorer import PRFScore
from spacy.tokens import Doc

from spacy_linclass.display.scores import NOTHING, Scores
from spacy_linclass.pipeline.seen_texts import text_key
from spacy_linclass.recipes.intervals import f1_interval
from spacy_linclass.recipes.scored_spans import Compared
from spacy_linclass.textcat.labels import true_labels

Outcome = tuple[str, str]
"""A gold label and the predicted one."""


class Judged(NamedTuple):
    """A gold Doc, and what one categorizer said of its text."""

    gold: Doc
    labels: list[str]
    confidence: float


def entity_scores(compared: Sequence[Compared], labels: Sequence[str]) -> Scores:
    """Spans are compared by their characters, since tokens cannot express every gold mention."""
    docs = [each.example.reference for each in compared]
    scores = _scores("F1", docs, [list(_entity_outcomes(each)) for each in compared], labels)
    faults = Counter(fault for each in compared for fault in _faults(each))
    return replace(scores, n_misaligned=faults["misaligned"], n_overlapping=faults["overlapping"])


def category_scores(judged: Sequence[Judged], labels: Set[str], *, is_exclusive: bool) -> Scores:
    """Gold of other labels is left out."""
    is_complete = names_all_labels(judged)

    def outcomes_of(doc: Doc, found: list[str]) -> list[Outcome]:
        gold = [label for label in true_labels(doc.cats) if label in labels]
        if is_exclusive and gold[1:]:
            raise ValueError(
                f"The model picks one label, but {doc.text[:40]!r} has {sorted(gold)}."
            )
        if is_exclusive:
            return [(min(gold, default=NOTHING), min(found, default=NOTHING))] * bool(gold or found)
        wrong = [x for x in found if x not in gold and (is_complete or x in doc.cats)]
        return [(x, x if x in found else NOTHING) for x in gold] + [(NOTHING, x) for x in wrong]

    outcomes = [outcomes_of(doc, found) for doc, found, _ in judged]
    measure = "accuracy" if is_exclusive else "micro-F1"
    scores = _scores(measure, [each.gold for each in judged], outcomes, sorted(labels))
    confidences = [
        (each.confidence, gold == found)
        for each, own in zip(judged, outcomes, strict=True)
        for gold, found in own * is_exclusive
    ]
    per_label = {x: scores.per_label.get(x) or PRFScore().to_dict() for x in sorted(labels)}
    return replace(scores, per_label=per_label, confidences=tuple(confidences))


def names_all_labels(judged: Sequence[Judged]) -> bool:
    """Where every document names the same labels, a label that none names is false, not unknown."""
    return len({len(each.gold.cats) for each in judged}) == 1


def _scores(
    measure: str, docs: Sequence[Doc], outcomes: Sequence[Sequence[Outcome]], labels: Sequence[str]
) -> Scores:
    """Not spaCy's `score_cats`, which visits every label of every document."""
    confusion = Counter(chain(*outcomes))
    counts: dict[str, PRFScore] = defaultdict(PRFScore)
    for (gold, found), n in confusion.items():
        counts[gold].tp += n * (gold == found)
        counts[gold].fn += n * (gold != found)
        counts[found].fp += n * (gold != found)
    per_label = {label: counts[label].to_dict() for label in sorted(counts.keys() - {NOTHING})}
    return Scores(
        measure,
        len(docs),
        sum((counts[label] for label in per_label), PRFScore()).to_dict(),
        per_label,
        confusion,
        interval=f1_interval(list(map(text_key, docs)), outcomes),
        absent_labels=tuple(sorted(set(labels) - {gold for gold, _ in confusion})),
    )


def _entity_outcomes(compared: Compared) -> Iterator[Outcome]:
    """A wrong edge is a miss and a false alarm.

    An entity found where nothing is annotated is neither right nor wrong.
    """
    gold, found = set(compared.gold), set(compared.found)
    yield from ((label, label) for _, _, label in gold & found)
    missed = defaultdict(list)
    for start, end, label in sorted(gold - found):
        missed[start, end].append(label)
    for start, end, label in sorted(found - gold):
        if missed[start, end]:
            yield missed[start, end].pop(0), label
        elif not any(first < end and start < stop for first, stop in compared.unknown):
            yield NOTHING, label
    yield from ((label, NOTHING) for labels in missed.values() for label in labels)


def _faults(compared: Compared) -> Iterator[str]:
    """For each gold mention that the pipeline cannot express, why."""
    for mention in compared.gold:
        if compared.example.predicted.char_span(*mention[:2]) is None:
            yield "misaligned"
        elif mention in compared.overlapping:
            yield "overlapping"
