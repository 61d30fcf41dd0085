"""From predicted and gold Docs to scores, and what was taken for what."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from spacy.scorer import PRFScore, Scorer
from spacy.tokens import Doc
from spacy.training import Example

from spacy_linclass.display.scores import NOTHING, Scores
from spacy_linclass.pipeline.seen_texts import text_key
from spacy_linclass.recipes.answers import Question
from spacy_linclass.recipes.intervals import f1_interval
from spacy_linclass.recipes.scored_spans import Compared
from spacy_linclass.textcat.labels import true_labels

Outcome = tuple[str, str]
"""A gold label and the predicted one."""


def entity_scores(compared: Sequence[Compared], labels: Sequence[str]) -> Scores:
    """Spans are compared by their characters, since tokens cannot express every gold mention."""
    examples = [each.example for each in compared]
    outcomes = [list(_entity_outcomes(each)) for each in compared]
    counts: dict[str, PRFScore] = defaultdict(PRFScore)
    for gold, found in chain(*outcomes):
        counts[gold].tp += gold == found
        counts[gold].fn += gold != found
        counts[found].fp += gold != found
    per_label = {label: counts[label].to_dict() for label in sorted(counts.keys() - {NOTHING})}
    overall = sum((counts[label] for label in per_label), PRFScore()).to_dict()
    faults = Counter(fault for each in compared for fault in _faults(each))
    scores = _scores("F1", examples, outcomes, overall, per_label, labels)
    return replace(scores, n_misaligned=faults["misaligned"], n_overlapping=faults["overlapping"])


def category_scores(examples: Sequence[Example], labels: list[str], question: Question) -> Scores:
    # Where every document names the same labels, a label that none names is false, not unknown.
    is_complete = len({len(example.reference.cats) for example in examples}) == 1
    is_exclusive = question.threshold is None

    def decisions(doc: Doc, _: str) -> dict[str, float]:
        known: Iterable[str] = labels if is_complete or is_exclusive else doc.cats
        return dict.fromkeys(known, 0.0) | dict.fromkeys(true_labels(doc.cats), 1.0)

    def outcomes_of(example: Example) -> list[Outcome]:
        gold, found = (
            {label for label in true_labels(doc.cats) if label in labels}
            for doc in (example.reference, example.predicted)
        )
        if is_exclusive and len(gold) > 1:
            raise ValueError(
                f"The model picks one label, but {example.text[:40]!r} has {sorted(gold)}."
            )
        if is_exclusive:
            return [(min(gold, default=NOTHING), min(found, default=NOTHING))] * bool(gold | found)
        found &= decisions(example.reference, "cats").keys()
        false_alarms = [(NOTHING, label) for label in found - gold]
        return [(label, label if label in found else NOTHING) for label in gold] + false_alarms

    outcomes = list(map(outcomes_of, examples))
    scores = Scorer.score_cats(examples, "cats", getter=decisions, labels=labels)
    overall = {measure: scores[f"cats_micro_{measure}"] for measure in "prf"}
    measure = "accuracy" if is_exclusive else "micro-F1"
    return _scores(measure, examples, outcomes, overall, scores["cats_f_per_type"], labels)


def _scores(
    measure: str,
    examples: Sequence[Example],
    outcomes: Sequence[Sequence[Outcome]],
    overall: dict[str, float],
    per_label: dict[str, dict[str, float]],
    labels: Sequence[str],
) -> Scores:
    confusion = Counter(chain(*outcomes))
    return Scores(
        measure,
        len(examples),
        overall,
        per_label,
        confusion,
        interval=f1_interval([text_key(example.reference) for example in examples], outcomes),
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
