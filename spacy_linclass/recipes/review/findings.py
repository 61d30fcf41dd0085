"""From the models' predictions to the lists of a review."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import ceil
from typing import Any

import numpy as np
from spacy.tokens import Doc

from spacy_linclass.display.cutoffs import cutoffs
from spacy_linclass.display.review import Case, Conflict, Confusion, Document, Findings, Kind
from spacy_linclass.display.scores import NOTHING, Scores
from spacy_linclass.recipes.review.category_cases import (
    multi_label_cases,
    rows_of,
    single_label_case,
)
from spacy_linclass.recipes.review.conflicts import (
    conflicting_phrases,
    conflicting_texts,
    phrase_occurrences,
)
from spacy_linclass.recipes.review.curves import reliability
from spacy_linclass.recipes.review.entity_cases import entity_cases
from spacy_linclass.recipes.review.models import ModelRun
from spacy_linclass.recipes.review.suspicion import ensemble_scores, suspicions
from spacy_linclass.recipes.scoring import names_all_labels
from spacy_linclass.textcat.gold import LabelledDoc

LISTED_SHARE = 0.1
"""Of the cases, so many of the most suspect are listed even if the answer is right."""

Documents = Mapping[Doc, Document]


def of_single_labels(
    name: str,
    scores: Scores,
    runs: Sequence[ModelRun],
    documents: Documents,
    seed: int,
) -> Findings:
    labels = list(scores.per_label)
    rows, matrix = rows_of(runs, name, labels, is_exclusive=True)
    column_of = {label: column for column, label in enumerate(labels)}
    is_gold = np.eye(len(labels), dtype=bool)[[column_of[row.gold[0]] for row in rows]]
    if runs[1:]:
        docs = [LabelledDoc(row.bare, dict.fromkeys(row.gold, 1.0)) for row in rows]
        pipe: Any = runs[0].nlp.get_pipe(name)  # whose features the data has chosen
        matrix = ensemble_scores(matrix, is_gold, docs, labels, pipe.estimator, len(runs), seed)
    cases = [
        single_label_case(row, suspicion, documents[row.judged.gold])
        for row, suspicion in zip(rows, suspicions(matrix, is_gold).tolist(), strict=True)
    ]
    conflicts = conflicting_texts(documents, labels, is_exclusive=True)
    return _findings(name, scores, documents, cases, cases, conflicts)


def of_several_labels(
    name: str, scores: Scores, runs: Sequence[ModelRun], documents: Documents
) -> Findings:
    labels = list(scores.per_label)
    rows, matrix = rows_of(runs, name, labels, is_exclusive=False)
    is_complete = names_all_labels([row.judged for row in rows])
    by_label = (dict(zip(labels, shares.tolist(), strict=True)) for shares in matrix)
    by_document = [
        list(multi_label_cases(row, shares, documents[row.judged.gold], is_complete=is_complete))
        for row, shares in zip(rows, by_label, strict=True)
    ]
    cases = [case for own in by_document for case in own]
    firsts = [case for own in by_document for case in own[:1]]
    conflicts = conflicting_texts(documents, labels, is_exclusive=False)
    return _findings(name, scores, documents, cases, firsts, conflicts)


def of_entities(scores: Scores, runs: Sequence[ModelRun], documents: Documents) -> Findings:
    judged = [(compared, each.nlp) for each in runs for compared in each.compared]
    position = {doc: number for number, doc in enumerate(documents)}
    judged.sort(key=lambda each: position[each[0].example.reference])
    occurrences = phrase_occurrences([compared for compared, _ in judged], documents)
    phrases = {phrase: Counter(x.labels for x in own) for phrase, own in occurrences.items()}
    cases = [
        case
        for compared, nlp in judged
        for case in entity_cases(compared, nlp, documents[compared.example.reference], phrases)
    ]
    by_suspicion = sorted(cases, key=lambda case: case.suspicion)
    one_a_span = list({(case.document, case.span): case for case in by_suspicion}.values())
    return _findings("ents", scores, documents, cases, one_a_span, conflicting_phrases(occurrences))


def _findings(
    name: str,
    scores: Scores,
    documents: Documents,
    cases: Sequence[Case],
    listable: Sequence[Case],
    conflicts: Sequence[Conflict],
) -> Findings:
    position = {document: number for number, document in enumerate(documents.values())}

    def ranked(some: Iterable[Case]) -> list[Case]:
        return sorted(some, key=lambda case: (-case.suspicion, position[case.document]))

    fewest = ceil(LISTED_SHARE * len(listable))
    # A span that overlaps two gold spans is in two cases, and is one answer.
    answered = {
        (x.document, x.answer_span or x.label): x for x in cases if x.confidence is not None
    }
    answers = [(case.confidence or 0.0, case.kind == Kind.RIGHT) for case in answered.values()]
    return Findings(
        name,
        sorted({*scores.per_label, *scores.absent_labels}),
        scores,
        sorted(cases, key=lambda case: position[case.document]),
        [x for rank, x in enumerate(ranked(listable)) if rank < fewest or x.kind != Kind.RIGHT],
        conflicts,
        _confusions(ranked(case for case in cases if case.kind != Kind.RIGHT)),
        cutoffs(*zip(*answers, strict=True)) if answers else [],
        reliability(answers),
    )


def _confusions(mistakes: Sequence[Case]) -> list[Confusion]:
    examples = defaultdict(list)
    for case in mistakes:
        if case.kind in (Kind.MISS, Kind.FALSE_ALARM):
            sides = (case.label, NOTHING) if case.kind == Kind.MISS else (NOTHING, case.label)
        else:
            sides = case.label, "".join(case.answer)
        examples[case.kind, *sides].append(case)
    confusions = [Confusion(*key, own) for key, own in examples.items()]
    return sorted(confusions, key=lambda each: (-len(each.examples), each.gold, each.answer))
