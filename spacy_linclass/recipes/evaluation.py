"""Scores from spaCy's scorers, and what was taken for what."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from spacy.language import Language
from spacy.scorer import Scorer, get_ner_prf
from spacy.tokens import Doc
from spacy.training import Example

from spacy_linclass.display.scores import NOTHING, Scores
from spacy_linclass.recipes.answers import Question, fields_of, questions_of
from spacy_linclass.recipes.training import fit_pipeline, hold_out, in_mixed_order, tunes_by_default
from spacy_linclass.textcat.labels import true_labels


def evaluate(
    nlp: Language, docs: Sequence[Doc], *, fields: Sequence[str] | None = None
) -> dict[str, Scores]:
    """Predict from the texts of gold Docs. The keys are `ents`, and each categorizer's name.

    With `fields`, predicted entities of other labels are ignored.
    """
    examples = _predicted(nlp, docs)
    for doc in (example.predicted for example in examples if fields is not None):
        doc.set_ents([entity for entity in doc.ents if entity.label_ in (fields or ())])
    return _scores(nlp, examples)


def cross_validate(
    nlp: Language, docs: Sequence[Doc], folds: int = 5, *, seed: int = 0, progress: bool = False
) -> dict[str, Scores]:
    """Train afresh without each fold, and pool the predictions. This replaces the weights."""
    if not 2 <= folds <= len(docs):
        raise ValueError(f"{len(docs)} documents cannot be cross-validated in {folds} folds.")
    docs, examples = in_mixed_order(docs, seed), []
    for fold in range(folds):
        rest = [doc for position, doc in enumerate(docs) if position % folds != fold]
        training, dev = hold_out(rest, seed=seed) if tunes_by_default(nlp) else (rest, [])
        fit_pipeline(nlp, training, dev=dev, progress=progress)
        examples += _predicted(nlp, docs[fold::folds])
    return _scores(nlp, examples)


def _predicted(nlp: Language, docs: Sequence[Doc]) -> list[Example]:
    examples = list(map(Example, nlp.pipe(doc.text for doc in docs), docs))
    # In place of probabilities, the decisions: each fold may have a threshold of its own.
    questions = questions_of(nlp)
    for doc in (example.predicted for example in examples):
        doc.cats = {label: 1.0 for question in questions for label in question.answer(doc)}
    return examples


def _scores(nlp: Language, examples: Sequence[Example]) -> dict[str, Scores]:
    result, questions = {}, questions_of(nlp)
    tagged = [example for example in examples if example.reference.has_annotation("ENT_IOB")]
    if tagged and fields_of(nlp):
        result["ents"] = _entity_scores(tagged)
    if labelled := [example for example in examples if example.reference.cats]:
        # A label that the model has never seen still counts against it.
        gold = {label for example in labelled for label in example.reference.cats}
        for question in questions:
            others = {label for q in questions if q is not question for label in q.labels}
            labels = sorted({*question.labels, *(gold - others)})
            result[question.name] = _category_scores(labelled, labels, question)
    if not result:
        has, lacks = ("entities", "categories") if tagged else ("categories", "entities")
        raise ValueError(f"The data has {has}, but the model predicts only {lacks}, if anything.")
    return result


def _entity_scores(examples: Sequence[Example]) -> Scores:
    scores = get_ner_prf(examples)
    overall = {measure: scores[f"ents_{measure}"] or 0.0 for measure in "prf"}
    confusion = Counter(pair for example in examples for pair in _entity_pairs(example))
    return Scores("F1", len(examples), overall, scores["ents_per_type"] or {}, confusion)


def _entity_pairs(example: Example) -> Iterator[tuple[str, str]]:
    """The gold and the predicted label of each span. A wrong edge is a miss and a false alarm."""
    gold, found = (
        {(entity.start_char, entity.end_char): entity.label_ for entity in doc.ents}
        for doc in (example.reference, example.predicted)
    )
    for edges in {*gold, *found}:
        tokens = example.reference.char_span(*edges, alignment_mode="expand") or ()
        if all(token.ent_iob for token in tokens):
            yield gold.get(edges, NOTHING), found.get(edges, NOTHING)


def _category_scores(examples: Sequence[Example], labels: list[str], question: Question) -> Scores:
    # Where every document names the same labels, a label that none names is false, not unknown.
    is_complete = len({len(example.reference.cats) for example in examples}) == 1
    is_exclusive = question.threshold is None

    def decisions(doc: Doc, _: str) -> dict[str, float]:
        known: Iterable[str] = labels if is_complete or is_exclusive else doc.cats
        return dict.fromkeys(known, 0.0) | dict.fromkeys(true_labels(doc.cats), 1.0)

    confusion: Counter[tuple[str, str]] = Counter()
    for example in examples:
        gold, found = (
            {label for label in true_labels(doc.cats) if label in labels}
            for doc in (example.reference, example.predicted)
        )
        if is_exclusive and len(gold) > 1:
            raise ValueError(
                f"The model picks one label, but {example.text[:40]!r} has {sorted(gold)}."
            )
        if is_exclusive:
            confusion[min(gold, default=NOTHING), min(found)] += 1
        else:
            found &= decisions(example.reference, "cats").keys()
            confusion.update((label, label if label in found else NOTHING) for label in gold)
            confusion.update((NOTHING, label) for label in found - gold)
    scores = Scorer.score_cats(examples, "cats", getter=decisions, labels=labels)
    overall = {measure: scores[f"cats_micro_{measure}"] for measure in "prf"}
    measure = "accuracy" if is_exclusive else "micro-F1"
    return Scores(measure, len(examples), overall, scores["cats_f_per_type"], confusion)
