"""The components of a pipeline, and the labels and the columns that they know."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from operator import attrgetter
from typing import Protocol, TypeVar, runtime_checkable

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from spacy_linclass.data.categories import Cats
from spacy_linclass.data.cells import Columns
from spacy_linclass.data.gold import all_spans, labels_of
from spacy_linclass.data.keys import READING
from spacy_linclass.data.prediction import Answer, Answers
from spacy_linclass.linear.arrays import Doubles
from spacy_linclass.pipeline.categorizer import CategorizerComponent
from spacy_linclass.pipeline.component import Component
from spacy_linclass.pipeline.tagger import TaggerComponent

Names = Sequence[str] | str | None
"""Of some of our components. None stands for all."""

T = TypeVar("T")


@runtime_checkable
class LabelledPipe(Protocol):
    """A component with labels, whoever has made it."""

    @property
    def labels(self) -> Sequence[str]: ...

    def __call__(self, doc: Doc) -> Doc: ...


@dataclass(frozen=True)
class CategorizerPipe:
    """A component that writes `doc.cats`: ours, or one of spaCy's."""

    name: str
    labels: tuple[str, ...]
    threshold: float | None
    """None if the labels are exclusive."""
    pipe: LabelledPipe
    is_overwritten: bool
    """Whether a later categorizer has some of the same labels."""

    @property
    def is_exclusive(self) -> bool:
        return self.threshold is None

    @property
    def ours(self) -> CategorizerComponent | None:
        return self.pipe if isinstance(self.pipe, CategorizerComponent) else None

    def answers(self, docs: Sequence[Doc]) -> list[Answer]:
        """For Docs that the pipeline has run on. spaCy's categorizers have only probabilities."""
        all_cats = list(map(self._cats, docs))
        if self.ours:
            confidences = self.ours.confidence(docs)
        else:
            confidences = [max(cats.values()) for cats in all_cats]
        return list(map(Answer, self._chosen(self._as_matrix(all_cats)), confidences, all_cats))

    def answers_to_texts(self, texts: Sequence[str]) -> Answers | None:
        """The same without Docs. None if they are needed, if only to warn of shared labels."""
        if self.is_overwritten or not self.ours:
            return None
        if not (
            parts := self.ours.map_words(self.ours.estimator.predict_with_confidence, texts, 1)
        ):
            return None
        probabilities, confidences = map(np.concatenate, zip(*parts, strict=True))
        return Answers(
            self._chosen(probabilities), confidences.tolist(), probabilities, self.labels
        )

    def as_columns(self, answers: Sequence[Answer]) -> Answers:
        labels, confidences, all_cats = map(list, zip(*answers, strict=True))
        return Answers(labels, confidences, self._as_matrix(all_cats), self.labels)

    def _as_matrix(self, all_cats: Sequence[Cats]) -> Doubles:
        rows = [list(map(cats.__getitem__, self.labels)) for cats in all_cats]
        return np.array(rows, np.float64).reshape(len(rows), len(self.labels))

    def probabilities(self, docs: Sequence[Doc]) -> Doubles:
        """A column for each label. It runs on the Docs again, and leaves them without `cats`."""
        result = np.zeros((len(docs), len(self.labels)))
        scored = self.ours.pipe(docs) if self.ours else map(self.pipe, docs)
        for row, doc in zip(result, scored, strict=True):
            row[:], doc.cats = [doc.cats[label] for label in self.labels], {}
        return result

    def _cats(self, doc: Doc) -> Cats:
        cats = self.pipe(doc.copy()).cats if self.is_overwritten else doc.cats
        return cats if len(cats) == len(self.labels) else {x: cats[x] for x in self.labels}

    def _chosen(self, probabilities: Doubles) -> list[list[str]]:
        """For each row, the surest first."""
        if self.threshold is None:
            return [[self.labels[k]] for k in probabilities.argmax(axis=1).tolist()]
        chosen: list[list[str]] = [[] for _ in range(len(probabilities))]
        rows, columns = np.nonzero(probabilities >= self.threshold)
        order = np.argsort(-probabilities[rows, columns], kind="stable")
        for row, column in zip(rows[order].tolist(), columns[order].tolist(), strict=True):
            chosen[row].append(self.labels[column])
        return chosen


def components_of(nlp: Language, kind: type[T]) -> dict[str, T]:
    return {name: pipe for name, pipe in nlp.pipeline if isinstance(pipe, kind)}


def our_components(nlp: Language, names: Names = None) -> dict[str, Component]:
    """In the pipeline's order: those that are named, or else all. There must be some."""
    if not (found := components_of(nlp, Component)):
        raise ValueError(f"The pipeline has no linclass component, only {nlp.pipe_names}.")
    if names is None:
        return found
    names = [names] if isinstance(names, str) else names
    if not names or not found.keys() >= set(names):
        raise ValueError(f"`components` must name some of {list(found)}, not {list(names)}.")
    return {name: pipe for name, pipe in found.items() if name in names}


def our_taggers(nlp: Language) -> dict[str, TaggerComponent]:
    return components_of(nlp, TaggerComponent)


def categorizers_of(nlp: Language) -> list[CategorizerPipe]:
    pipes = list(_assigning(nlp, "doc.cats").items())
    return [
        CategorizerPipe(
            name,
            tuple(pipe.labels),
            getattr(pipe, "threshold", 0.5) if "multilabel" in nlp.pipe_factories[name] else None,
            pipe,
            any(set(pipe.labels).intersection(later.labels) for _, later in pipes[number + 1 :]),
        )
        for number, (name, pipe) in enumerate(pipes)
    ]


def fields_of(nlp: Language) -> list[str]:
    """The labels of the spans that it predicts."""
    pipes = [*_assigning(nlp, "doc.ents").values(), *our_taggers(nlp).values()]
    return sorted({label for pipe in pipes for label in pipe.labels})


def known_labels(nlp: Language) -> set[str]:
    return {*fields_of(nlp), *(label for each in categorizers_of(nlp) for label in each.labels)}


def columns_of(nlp: Language) -> Columns:
    """The columns of all its categorizers. A tagger has only the --text-column of training."""
    settings = [x.estimator.settings for x in components_of(nlp, CategorizerComponent).values()]
    texts = [tuple(each.text_columns) for each in settings if each.text_columns]
    if nlp.pipe_names and isinstance(given := READING.get(nlp).get("text_column"), str):
        texts.append((given,))
    features = dict.fromkeys(name for each in settings for name in each.feature_columns)
    # A Doc has one text for all components, so it is the fullest that any of them knows.
    return Columns(max(texts, key=len, default=()), tuple(features))


def taught_by(nlp: Language, docs: Sequence[Doc]) -> list[str]:
    """Those of our components that these Docs have gold for. Of several categorizers, or several
    taggers, it must share a label with the Docs."""
    pipes, labels, names = our_components(nlp), labels_of(*docs), []
    for kind, has_gold in (TaggerComponent, all_spans), (CategorizerComponent, attrgetter("cats")):
        alike = [name for name, pipe in pipes.items() if isinstance(pipe, kind)]
        if any(map(has_gold, docs)):
            names += [x for x in alike if not alike[1:] or labels.intersection(pipes[x].labels)]
    return names


def copy_of(nlp: Language) -> Language:
    """A pipeline whose linclass components can be set and trained afresh. It shares the vocab, the
    tokenizer, the other components and, until they are replaced, the estimators."""
    own = (pipe.estimator if isinstance(pipe, Component) else pipe for _, pipe in nlp.components)
    return deepcopy(nlp, {id(part): part for part in (nlp.vocab, nlp.tokenizer, *own)})


def _assigning(nlp: Language, attribute: str) -> dict[str, LabelledPipe]:
    return {
        name: pipe
        for name, pipe in nlp.pipeline
        if attribute in nlp.get_pipe_meta(name).assigns and isinstance(pipe, LabelledPipe)
    }
