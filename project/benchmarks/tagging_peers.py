"""CRFsuite and a decision tree, on the features of our tagger."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pycrfsuite
from sklearn.feature_extraction import DictVectorizer
from sklearn.tree import DecisionTreeClassifier
from spacy.tokens import Doc, Span
from spacy.training import offsets_to_biluo_tags

from spacy_linclass import blank_pipeline

Annotate = Callable[[Doc], Doc]
"""Sets `ents`, with their confidences, on a tokenized Doc."""


def our_features() -> Callable[[Doc], list[list[str]]]:
    tagger: Any = blank_pipeline().add_pipe("linclass_ner")
    return lambda doc: [["bias", *row] for row in tagger.features(doc)]


def gold_tags(doc: Doc) -> list[str]:
    """BILOU, which is BIEWO in other letters."""
    return offsets_to_biluo_tags(doc, [(e.start_char, e.end_char, e.label_) for e in doc.ents])


def with_tags(doc: Doc, tags: Sequence[str], probability: Callable[[int], float]) -> Doc:
    """Keep the well-formed entities. As ours, an entity is as sure as its least sure token."""
    entities, first = [], None
    for i, tag in enumerate(tags):
        if tag[0] in "BU":
            first = i
        elif first is not None and tag[2:] != tags[first][2:]:
            first = None
        if first is not None and tag[0] in "LU":
            entities.append(Span(doc, first, i + 1, tag[2:]))
            entities[-1]._.confidence = min(map(probability, range(first, i + 1)))
            first = None
    doc.set_ents(entities)
    return doc


def crfsuite_trainer(docs: list[Doc]) -> Any:
    features = our_features()
    settings = {"c1": 0.05, "c2": 0.05, "max_iterations": 100, "feature.possible_transitions": True}
    trainer = pycrfsuite.Trainer("lbfgs", settings, verbose=False)
    for doc in docs:
        trainer.append(features(doc), gold_tags(doc))
    return trainer


def train_crfsuite(trainer: Any) -> Any:
    tagger = pycrfsuite.Tagger()
    with tempfile.TemporaryDirectory() as folder:
        trainer.train(str(Path(folder) / "model"))
        tagger.open(str(Path(folder) / "model"))
    return tagger


def crfsuite(docs: list[Doc]) -> Annotate:
    features, tagger = our_features(), train_crfsuite(crfsuite_trainer(docs))

    def annotate(doc: Doc) -> Doc:
        tags = tagger.tag(features(doc))
        return with_tags(doc, tags, lambda i: tagger.marginal(tags[i], i))

    return annotate


def decision_tree(docs: list[Doc]) -> Annotate:
    """Greedy like our default: it trains on the gold previous tag, and predicts on its own."""
    features, vectorizer = our_features(), DictVectorizer()
    rows, tags = [], []
    for doc in docs:
        gold = gold_tags(doc)
        pairs = zip(features(doc), ["<start>", *gold], strict=False)
        rows += [dict.fromkeys([*row, f"label[-1]={previous}"], 1) for row, previous in pairs]
        tags += gold
    matrix = vectorizer.fit_transform(rows)
    matrix.indices, matrix.indptr = matrix.indices.astype("int32"), matrix.indptr.astype("int32")
    model = DecisionTreeClassifier(random_state=0).fit(matrix, tags)
    # scikit-learn is slow on one row at a time, so the tree is walked here.
    left, right = model.tree_.children_left.tolist(), model.tree_.children_right.tolist()
    questions = [vectorizer.feature_names_[column] for column in model.tree_.feature]

    def annotate(doc: Doc) -> Doc:
        found, shares = ["<start>"], []
        for row in features(doc):
            present, node = {*row, f"label[-1]={found[-1]}"}, 0
            while left[node] >= 0:
                node = right[node] if questions[node] in present else left[node]
            found.append(str(model.classes_[model.tree_.value[node, 0].argmax()]))
            shares.append(float(model.tree_.value[node, 0].max()))
        return with_tags(doc, found[1:], shares.__getitem__)

    return annotate
