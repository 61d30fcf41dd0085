"""From what a user passes for training to Examples whose predicted side is ready for features."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model

T = TypeVar("T")

DOCS_PER_BATCH = 1000
TOKENS_PER_BATCH = 10_000
"""Features are made for about this many tokens at once, so that they stay in the CPU's cache."""


class Pair(NamedTuple):
    """The two sides of an Example, which is itself slow to make: it reads every token's text."""

    predicted: Doc
    reference: Doc

    def n_tokens(self) -> int:
        return len(self.predicted)


def batches(
    items: Iterable[T], max_docs: int = DOCS_PER_BATCH, length: Callable[[Any], int] = len
) -> Iterator[list[T]]:
    batch: list[T] = []
    n_tokens = 0
    for item in items:
        batch.append(item)
        n_tokens += length(item)
        if n_tokens >= TOKENS_PER_BATCH or len(batch) >= max_docs:
            yield batch
            batch, n_tokens = [], 0
    if batch:
        yield batch


def as_pairs(items: Iterable[Example | Doc]) -> list[Pair]:
    """A Doc keeps its tokens. Its entities and categories become gold, and nothing else."""
    pairs = []
    for number, item in enumerate(items):
        if isinstance(item, Doc):
            pairs.append(Pair(_without_answers(item), item))
        elif isinstance(item, Example):
            pairs.append(Pair(item.predicted, item.reference))
        else:
            raise TypeError(
                f"Training takes a list of Examples or annotated Docs, but item {number} is a "
                f"{type(item).__name__}. Try Example.from_dict(nlp.make_doc(text), annotations)."
            )
    return pairs


def _without_answers(doc: Doc) -> Doc:
    copy = doc.copy()
    copy.set_ents([], default="missing")
    copy.cats = {}
    return copy


def after_earlier_components(nlp: Language, pipe: Pipe, examples: Sequence[Pair]) -> list[Pair]:
    """Run what comes before `pipe` on copies of the predicted side."""
    names = [name for name, component in nlp.components if component is pipe]
    earlier = nlp.component_names[: nlp.component_names.index(names[0])] if names else []
    ready = [name for name, component in nlp.pipeline if name in earlier and _can_run(component)]
    if not ready:
        return list(examples)
    others = [name for name in nlp.pipe_names if name not in ready]
    docs = nlp.pipe((example.predicted.copy() for example in examples), disable=others)
    return [Pair(doc, eg.reference) for doc, eg in zip(docs, examples, strict=True)]


def _can_run(component: Callable[[Doc], Doc]) -> bool:
    """False for an untrained component, so that a pipeline can be trained in any order."""
    model: Any = getattr(component, "model", None)
    if isinstance(model, Model):
        return all(
            node.has_param(name) is not None for node in model.walk() for name in node.param_names
        )
    return bool(getattr(model, "is_trained", True))


def describe(number: int, example: Pair) -> str:
    text = example.reference.text
    return f"Example {number} ({text[:40] + '...' * (len(text) > 40)!r})"
