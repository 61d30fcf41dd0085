"""What a pipeline says of a Doc, whoever made its components."""

from collections.abc import Sequence
from dataclasses import dataclass
from heapq import nlargest
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from spacy_linclass.recipes.spans import our_taggers


class Answer(NamedTuple):
    """One categorizer's word on a Doc."""

    labels: list[str]
    """The surest first. There are none if it declines."""
    confidence: float
    cats: dict[str, float]

    def top(self, k: int) -> list[tuple[str, float]]:
        return nlargest(k, self.cats.items(), key=lambda item: item[1])


@dataclass(frozen=True)
class Question:
    """One categorizer's part of `doc.cats`."""

    name: str
    labels: tuple[str, ...]
    threshold: float | None
    """None if the labels are exclusive."""
    pipe: Any
    is_overwritten: bool
    """Whether a later categorizer has some of the same labels."""

    def cats(self, doc: Doc) -> dict[str, float]:
        cats = self.pipe(doc.copy()).cats if self.is_overwritten else doc.cats
        return cats if len(cats) == len(self.labels) else {x: cats[x] for x in self.labels}

    def answer(self, doc: Doc) -> list[str]:
        """The labels that are predicted, the surest first."""
        return self._chosen(self.cats(doc))

    def answers(self, docs: Sequence[Doc]) -> list[Answer]:
        """For Docs that the pipeline has run on. spaCy's categorizers have only probabilities."""
        all_cats = list(map(self.cats, docs))
        if hasattr(self.pipe, "confidence"):
            confidences = self.pipe.confidence(docs)
        else:
            confidences = [max(cats.values()) for cats in all_cats]
        return list(map(Answer, map(self._chosen, all_cats), confidences, all_cats))

    def _chosen(self, cats: dict[str, float]) -> list[str]:
        if self.threshold is None:
            return [max(cats, key=cats.__getitem__)]
        return sorted((x for x in cats if cats[x] >= self.threshold), key=lambda x: -cats[x])


def questions_of(nlp: Language) -> list[Question]:
    pipes = list(assigning(nlp, "doc.cats").items())
    return [
        Question(
            name,
            tuple(pipe.labels),
            getattr(pipe, "threshold", 0.5) if "multilabel" in nlp.pipe_factories[name] else None,
            pipe,
            any(set(pipe.labels).intersection(later.labels) for _, later in pipes[number + 1 :]),
        )
        for number, (name, pipe) in enumerate(pipes)
    ]


def fields_of(nlp: Language) -> list[str]:
    """The labels that `predicted_spans` can have."""
    pipes = assigning(nlp, "doc.ents") | our_taggers(nlp)
    return sorted({label for pipe in pipes.values() for label in pipe.labels})


def known_labels(nlp: Language) -> set[str]:
    return {*fields_of(nlp), *(label for each in questions_of(nlp) for label in each.labels)}


def assigning(nlp: Language, attribute: str) -> dict[str, Any]:
    return {
        name: pipe
        for name, pipe in nlp.pipeline
        if attribute in nlp.get_pipe_meta(name).assigns and hasattr(pipe, "labels")
    }
