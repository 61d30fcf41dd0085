"""A categorizer's answers beside the gold."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc

from spacy_linclass.data.categories import Cats, true_labels
from spacy_linclass.data.explanation import Explanation
from spacy_linclass.data.prediction import Answer
from spacy_linclass.decoding.softmax import softmax
from spacy_linclass.evaluation.matching import Kind
from spacy_linclass.evaluation.runs import Run
from spacy_linclass.evaluation.scores import Scores, name_all_labels
from spacy_linclass.linear.arrays import Doubles
from spacy_linclass.pipeline.components import CategorizerPipe, categorizers_of
from spacy_linclass.reviewing.conflicts import conflicting_texts
from spacy_linclass.reviewing.ensemble import ensemble_scores, under_labels
from spacy_linclass.reviewing.findings import Case, Document, Documents, Findings, findings_of
from spacy_linclass.reviewing.ranking import (
    label_doubts,
    multi_label_suspicions,
    single_label_suspicions,
)
from spacy_linclass.textcat.gold import Gold, LabelledDoc

SMALLEST_PROBABILITY = 1e-300


class AnsweredDoc(NamedTuple):
    """One document, with its gold and one categorizer's answer."""

    gold_doc: Doc
    gold: tuple[str, ...]
    """Its true labels, of those that are scored."""
    doc: Doc
    """The one that was predicted on."""
    answer: Answer
    categorizer: CategorizerPipe
    """It has no labels if its fold had too few to train it."""


def single_label_findings(
    name: str, scores: Scores, runs: Sequence[Run], documents: Documents, seed: int
) -> Findings:
    labels = list(scores.per_label)
    by_run = [[row for row in _answered(run, name, labels) if row.gold] for run in runs]
    rows = list(chain.from_iterable(by_run))
    logs = np.vstack([_log_probabilities(own, labels) for own in by_run])
    docs = [LabelledDoc(row.doc, dict.fromkeys(row.gold, 1.0)) for row in rows]
    is_gold = Gold.of(docs, labels, is_exclusive=True).is_true
    if runs[1:] and (pipe := rows[0].categorizer.ours):  # whose features the data has chosen
        logs = ensemble_scores(logs, is_gold, docs, labels, pipe.estimator, len(runs), seed)
    suspicions = single_label_suspicions(softmax(logs), is_gold).tolist()
    cases = [
        Case(
            documents[row.gold_doc],
            Kind.RIGHT if (is_right := tuple(row.answer.labels) == row.gold) else Kind.WRONG_LABEL,
            row.gold,
            tuple(row.answer.labels),
            row.answer.confidence if row.categorizer.labels else None,
            suspicion,
            partial(explain_label, row.categorizer, row.doc, None if is_right else row.gold[0]),
            label=row.gold[0],
        )
        for row, suspicion in zip(rows, suspicions, strict=True)
    ]
    conflicts = conflicting_texts(documents, labels, is_exclusive=True)
    return findings_of(name, scores, documents, cases, cases, conflicts)


def multi_label_findings(
    name: str, scores: Scores, runs: Sequence[Run], documents: Documents
) -> Findings:
    labels = list(scores.per_label)
    by_run = [_answered(run, name, labels) for run in runs]
    rows = list(chain.from_iterable(by_run))
    shares = np.vstack([_independent_probabilities(own, labels) for own in by_run])
    gold = Gold.of([LabelledDoc(x.doc, x.gold_doc.cats) for x in rows], labels, is_exclusive=False)
    is_known = gold.is_known | name_all_labels(row.gold_doc for row in rows)
    doubts = label_doubts(shares, gold.is_true, is_known)
    by_document = []
    for i, (row, suspicion) in enumerate(zip(rows, multi_label_suspicions(doubts), strict=True)):
        by_doubt = [k for k in np.argsort(-doubts[i], kind="stable") if is_known[i, k]]
        known = {labels[k]: float(shares[i, k]) for k in by_doubt}
        by_document.append(_cases(row, known, float(suspicion), documents[row.gold_doc]))
    cases = list(chain.from_iterable(by_document))
    firsts = [case for own in by_document for case in own[:1]]
    conflicts = conflicting_texts(documents, labels, is_exclusive=False)
    return findings_of(name, scores, documents, cases, firsts, conflicts)


def explain_label(categorizer: CategorizerPipe, doc: Doc, label: str | None) -> Explanation | None:
    """`label` against the best other label, or else the answer against its runner-up."""
    if not (categorizer.ours and categorizer.labels):
        return None
    why = categorizer.ours.explain(doc, label if label in categorizer.labels else None)
    is_unknown = label is not None and label not in categorizer.labels
    return replace(why, note=f"The model does not know the label {label}.") if is_unknown else why


def _cases(row: AnsweredDoc, shares: Cats, suspicion: float, document: Document) -> list[Case]:
    """One for each label that is given or answered, mistakes first; else for the closest.

    `shares` holds the labels that are known, the most doubtful first.
    """
    answer = tuple(row.answer.labels)
    ranked = sorted(shares, key=lambda label: (label in row.gold) == (label in answer))
    cases = []
    for label in [x for x in ranked if x in row.gold or x in answer] or ranked[:1]:
        is_gold, is_answered = label in row.gold, label in answer
        kind = Kind.RIGHT if is_gold == is_answered else Kind.MISS if is_gold else Kind.FALSE_ALARM
        confidence = shares[label] if is_answered else None
        explain = partial(explain_label, row.categorizer, row.doc, label)
        cases.append(
            Case(document, kind, row.gold, answer, confidence, suspicion, explain, label=label)
        )
    return cases


def _answered(run: Run, name: str, labels: Sequence[str]) -> list[AnsweredDoc]:
    [categorizer] = (each for each in categorizers_of(run.nlp) if each.name == name)
    scored, rows = set(labels), []
    for prediction, doc in run.answered(name):
        gold = tuple(sorted(scored.intersection(true_labels(doc.cats))))
        rows.append(AnsweredDoc(doc, gold, prediction.doc, prediction.answers[name], categorizer))
    return rows


def _log_probabilities(rows: Sequence[AnsweredDoc], labels: Sequence[str]) -> Doubles:
    if not (rows and (categorizer := rows[0].categorizer).labels):
        return np.zeros((len(rows), len(labels)))
    shares = categorizer.probabilities([row.doc for row in rows])
    return under_labels(np.log(shares.clip(min=SMALLEST_PROBABILITY)), categorizer.labels, labels)


def _independent_probabilities(rows: Sequence[AnsweredDoc], labels: Sequence[str]) -> Doubles:
    shares = np.zeros((len(rows), len(labels)))
    if rows and (categorizer := rows[0].categorizer).labels:
        columns = [labels.index(label) for label in categorizer.labels]
        shares[:, columns] = categorizer.probabilities([row.doc for row in rows])
    return shares
