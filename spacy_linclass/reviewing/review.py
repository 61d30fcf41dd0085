"""The review of some Docs, from start to end."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from spacy.language import Language
from spacy.tokens import Doc

from spacy_linclass.data.copies import copies_note, copy_groups
from spacy_linclass.data.gold import has_gold, labels_of
from spacy_linclass.data.keys import SETTLED
from spacy_linclass.data.origin import origin_of
from spacy_linclass.data.splits import FOLDS, in_folds
from spacy_linclass.evaluation.cross_validation import Trial
from spacy_linclass.evaluation.runs import ENTITIES, Run, pooled_scores, run_on, scores_of
from spacy_linclass.evaluation.scores import Scores
from spacy_linclass.messages import first_few, progress_bar
from spacy_linclass.pipeline.component import Component
from spacy_linclass.pipeline.components import (
    categorizers_of,
    components_of,
    copy_of,
    known_labels,
    our_components,
    taught_by,
)
from spacy_linclass.pipeline.fitting import REVIEW_TUNING
from spacy_linclass.pipeline.setup import add_components
from spacy_linclass.reviewing.candidates import MOST_CANDIDATES, candidates
from spacy_linclass.reviewing.categories import multi_label_findings, single_label_findings
from spacy_linclass.reviewing.entities import entity_findings
from spacy_linclass.reviewing.findings import Document, Documents, Findings
from spacy_linclass.reviewing.label_sheet import LabelSheet
from spacy_linclass.reviewing.result import Review

FEWEST_TO_TRUST = 100
"""A review of fewer different texts warns that many good labels will look wrong."""


def review(
    nlp: Language,
    docs: Iterable[Doc],
    *,
    folds: int | None = None,
    fields: Sequence[str] | None = None,
    seed: int = 0,
    progress: bool = False,
) -> Review:
    """Find the mistakes, the gold that looks wrong, and which Docs without gold to label next.

    A trained pipeline judges the Docs itself. With `folds`, or if it is not trained, copies of its
    components are cross-validated; one without components gets those that the gold calls for.
    Neither the pipeline nor the Docs change. `fields` is as in `evaluate`.
    """
    documents = {}
    for number, doc in enumerate(docs, start=1):
        if not isinstance(doc, Doc):
            raise TypeError(f"Give Docs, such as nlp.make_doc(text), not a {type(doc).__name__}.")
        document = Document(origin_of(doc, number), doc.text, SETTLED.get(doc))
        documents[doc.copy() if doc in documents else doc] = document
    if not documents:
        raise ValueError("There are no documents to review.")
    labelled = {doc: each for doc, each in documents.items() if has_gold(doc)}
    unlabelled = {
        doc: x
        for doc, x in documents.items()
        if doc not in labelled and x.text.strip() and not x.settled
    }
    is_trained = _is_trained(nlp)
    if not (labelled or is_trained):
        raise ValueError("The data has no labels, so only a trained model (--model) can review it.")
    findings: list[Findings] = []
    notes: list[str] = []
    method = "The model has ordered the texts by how much their labels would teach it."
    if labelled and is_trained and folds is None:
        findings, notes = _by_the_model(nlp, labelled, fields)
        method = f"The model has judged {len(labelled):,} documents."
    elif labelled:
        n_texts = len(set(copy_groups(labelled)))
        folds = max(min(FOLDS, n_texts), 2) if folds is None else folds
        findings = _cross_validated(nlp, labelled, folds, seed, progress)
        method = (
            f"Each of {len(labelled):,} documents was judged by a model that was trained without "
            f"it, in {folds} folds."
        )
        notes += filter(None, [copies_note(list(labelled))])
        if n_texts < FEWEST_TO_TRUST:
            notes.append(f"With only {n_texts} different texts, many good labels will look wrong.")
    result = Review(method, list(documents.values()), findings, notes=notes)
    if unlabelled and is_trained:
        return _with_candidates(result, nlp, unlabelled, list(labelled))
    if unlabelled:
        notes.append(
            f"Documents without a label: {len(unlabelled):,}. A trained model (--model) can say "
            "which to label next."
        )
    return result


def _is_trained(nlp: Language) -> bool:
    ours = components_of(nlp, Component).values()
    return all(pipe.model.is_trained for pipe in ours) and bool(known_labels(nlp))


def _by_the_model(
    nlp: Language, documents: Documents, fields: Sequence[str] | None
) -> tuple[list[Findings], list[str]]:
    docs = list(documents)
    scores = scores_of(run := run_on(nlp, docs, fields=fields))
    notes = []
    if n_seen := max(each.n_trained_on for each in scores.values()):
        opening = "This looks like" if 2 * n_seen > len(docs) else "Some of this is"
        notes.append(
            f"{opening} the model's training data: it has learned from {n_seen:,} of the "
            f"{len(docs):,} texts. There its scores are optimistic, and it repeats wrong labels. "
            "To find those, cross-validate: drop --model, or give --folds 5."
        )
    else:
        notes += dict.fromkeys(each.leak for each in scores.values() if each.leak)
    if unknown := labels_of(*docs) - known_labels(nlp):
        notes.append(f"The model does not know {first_few(unknown)}, so it always misses there.")
    return _findings(nlp, scores, [run], documents, seed=0), notes


def _cross_validated(
    nlp: Language, documents: Documents, folds: int, seed: int, progress: bool
) -> list[Findings]:
    docs, nlp = list(documents), copy_of(nlp)
    if not components_of(nlp, Component):
        add_components(nlp, docs, config={"seed": seed})
    if not (names := taught_by(nlp, docs)):
        raise ValueError(f"The data has no gold for {' or '.join(our_components(nlp))}.")
    trial, splits, runs = Trial(names, REVIEW_TUNING, seed), in_folds(docs, folds, seed), []
    with progress_bar("Reviewing", folds + 2, "step", is_wanted=progress) as bar:
        for run in trial.runs(nlp, splits):
            runs.append(run)
            bar.update()
        findings = _findings(nlp, pooled_scores(runs, nlp), runs, documents, seed)
        bar.update()
        curves = trial.learning_curves(nlp, splits, runs)
    return [replace(each, learning_curve=curves.get(each.name, ())) for each in findings]


def _findings(
    nlp: Language,
    scores: Mapping[str, Scores],
    runs: Sequence[Run],
    documents: Documents,
    seed: int,
) -> list[Findings]:
    result = [entity_findings(scores[ENTITIES], runs, documents)] if ENTITIES in scores else []
    for each in (each for each in categorizers_of(nlp) if each.name in scores):
        given = each.name, scores[each.name], runs, documents
        result.append(
            single_label_findings(*given, seed)
            if each.is_exclusive
            else multi_label_findings(*given)
        )
    return result


def _with_candidates(
    result: Review, nlp: Language, documents: Documents, labelled: Sequence[Doc]
) -> Review:
    known = [x.seen.have_labels(list(documents)) for x in components_of(nlp, Component).values()]
    new = {
        doc: document
        for (doc, document), *is_known in zip(documents.items(), *known, strict=True)
        if not (is_known and all(is_known))
    }
    to_label, notes = candidates(nlp, new, labelled) if new else [], list(result.notes)
    if n_seen := len(documents) - len(new):
        notes.append(
            f"Not worth labelling, being in the model's dev or training data: {n_seen:,} texts."
        )
    if len(new) > MOST_CANDIDATES:
        notes.append(
            f"Of {len(new):,} texts, only the {MOST_CANDIDATES:,} least sure were ordered."
        )
    return replace(
        result,
        to_label=to_label,
        n_near_duplicates=min(len(new), MOST_CANDIDATES) - len(to_label),
        notes=notes,
        sheet=LabelSheet(nlp, {document: doc for doc, document in new.items()}),
    )
