"""What a pipeline says of a Doc, whoever made its components."""

from dataclasses import dataclass
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from spacy_linclass.recipes.spans import our_taggers


@dataclass(frozen=True)
class Question:
    """One categorizer's part of `doc.cats`."""

    name: str
    labels: tuple[str, ...]
    threshold: float | None
    """None if the labels are exclusive."""

    def answer(self, doc: Doc) -> list[str]:
        """The labels that are predicted, the surest first."""
        ranked = sorted(self.labels, key=lambda label: -doc.cats[label])
        if self.threshold is None:
            return ranked[:1]
        return [label for label in ranked if doc.cats[label] >= self.threshold]


def questions_of(nlp: Language) -> list[Question]:
    return [
        Question(
            name,
            tuple(pipe.labels),
            getattr(pipe, "threshold", 0.5) if "multilabel" in nlp.pipe_factories[name] else None,
        )
        for name, pipe in assigning(nlp, "doc.cats").items()
    ]


def fields_of(nlp: Language) -> list[str]:
    """The labels that `predicted_spans` can have."""
    pipes = assigning(nlp, "doc.ents") | our_taggers(nlp)
    return sorted({label for pipe in pipes.values() for label in pipe.labels})


def assigning(nlp: Language, attribute: str) -> dict[str, Any]:
    return {
        name: pipe
        for name, pipe in nlp.pipeline
        if attribute in nlp.get_pipe_meta(name).assigns and hasattr(pipe, "labels")
    }
