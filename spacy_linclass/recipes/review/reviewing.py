"""The review of some Docs, from start to end."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from tqdm import tqdm

from spacy_linclass.display.review import Document, Findings
from spacy_linclass.display.scores import Scores
from spacy_linclass.display.tables import first_few
from spacy_linclass.formats.gold_spans import is_annotated, labels_of
from spacy_linclass.formats.provenance import provenance_of
from spacy_linclass.pipeline.seen_texts import text_key
from spacy_linclass.recipes.answers import known_labels, questions_of
from spacy_linclass.recipes.evaluation import with_leaks
from spacy_linclass.recipes.review.candidates import MOST_CANDIDATES, candidates
from spacy_linclass.recipes.review.curves import learning_curves
from spacy_linclass.recipes.review.findings import (
    Documents,
    of_entities,
    of_several_labels,
    of_single_labels,
)
from spacy_linclass.recipes.review.label_sheet import LabelSheet
from spacy_linclass.recipes.review.models import (
    ModelRun,
    copy_of,
    run_model,
    scores_of,
    train_and_run,
)
from spacy_linclass.recipes.review.result import Review
from spacy_linclass.recipes.scored_spans import SpanReader
from spacy_linclass.recipes.setup import FACTORIES, add_components
from spacy_linclass.recipes.training import in_folds, our_components, taught_by

FOLDS = 5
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
        own_id, file, line, _ = provenance_of(doc, number)
        documents[doc.copy() if doc in documents else doc] = Document(own_id, file, line, doc.text)
    if not documents:
        raise ValueError("There are no documents to review.")
    labelled = {doc: each for doc, each in documents.items() if _has_gold(doc)}
    unlabelled = {doc: x for doc, x in documents.items() if doc not in labelled and x.text.strip()}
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
        n_texts = len(set(map(text_key, labelled)))
        folds = max(min(FOLDS, n_texts), 2) if folds is None else folds
        findings = _cross_validated(nlp, labelled, folds, seed, progress)
        method = (
            f"Each of {len(labelled):,} documents was judged by a model that was trained without "
            f"it, in {folds} folds."
        )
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


def _has_gold(doc: Doc) -> bool:
    return bool(doc.cats) or any(is_annotated(doc, key) for key in (None, *doc.spans))


def _is_trained(nlp: Language) -> bool:
    ours: list[Any] = [x for name, x in nlp.pipeline if nlp.pipe_factories[name] in FACTORIES]
    return all(pipe.model.is_trained for pipe in ours) and bool(known_labels(nlp))


def _by_the_model(
    nlp: Language, documents: Documents, fields: Sequence[str] | None
) -> tuple[list[Findings], list[str]]:
    docs = list(documents)
    reader = SpanReader(nlp, docs, fields)
    runs = [run_model(nlp, docs, reader)]
    scores = with_leaks(scores_of(runs, nlp), nlp, docs, reader)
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
    return _findings(nlp, scores, runs, documents, seed=0), notes


def _cross_validated(
    nlp: Language, documents: Documents, folds: int, seed: int, progress: bool
) -> list[Findings]:
    docs, nlp = list(documents), copy_of(nlp)
    if not set(FACTORIES).intersection(nlp.pipe_factories.values()):
        add_components(nlp, docs, config={"seed": seed})
    names = taught_by(nlp, docs)
    if not names:
        raise ValueError(f"The data has no gold for {' or '.join(our_components(nlp))}.")
    splits = list(in_folds(docs, folds, seed))
    is_hidden = not progress or None  # None leaves it to whether stderr is a terminal
    with tqdm(None, "Reviewing", folds + 2, leave=False, unit="step", disable=is_hidden) as bar:
        runs = []
        for split in splits:
            runs.append(train_and_run(nlp, split, names, seed))
            bar.update()
        findings = _findings(nlp, scores_of(runs, nlp), runs, documents, seed)
        bar.update()
        curves = learning_curves(nlp, splits, runs, names, seed)
    return [replace(each, learning_curve=curves.get(each.name, ())) for each in findings]


def _findings(
    nlp: Language,
    scores: Mapping[str, Scores],
    runs: Sequence[ModelRun],
    documents: Documents,
    seed: int,
) -> list[Findings]:
    result = [of_entities(scores["ents"], runs, documents)] if "ents" in scores else []
    for name, threshold in ((x.name, x.threshold) for x in questions_of(nlp) if x.name in scores):
        if threshold is None:
            result.append(of_single_labels(name, scores[name], runs, documents, seed))
        else:
            result.append(of_several_labels(name, scores[name], runs, documents))
    return result


def _with_candidates(
    result: Review, nlp: Language, documents: Documents, labelled: Sequence[Doc]
) -> Review:
    trained_on = [pipe.seen.training for _, pipe in nlp.pipeline if hasattr(pipe, "seen")]
    new = {
        doc: x
        for doc, x in documents.items()
        if not (trained_on and all(text_key(doc) in keys for keys in trained_on))
    }
    to_label, notes = candidates(nlp, new, labelled) if new else [], list(result.notes)
    if n_seen := len(documents) - len(new):
        notes.append(f"Not worth labelling, being in the model's training data: {n_seen:,} texts.")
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
