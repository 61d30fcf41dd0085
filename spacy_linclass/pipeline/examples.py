"""What a user passes for training, as pairs of a Doc to read and its gold."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from spacy.tokens import Doc
from spacy.training import Example

Scorer = Callable[..., dict[str, Any]]
"""One of spaCy's, which takes Examples."""


class Pair(NamedTuple):
    """The two sides of an Example, which is itself slow to make: it reads every token's text."""

    predicted: Doc
    reference: Doc


def as_pairs(items: Iterable[Example | Doc]) -> list[Pair]:
    """A Doc stands on both sides, until `prepared` parts them."""
    pairs = []
    for number, item in enumerate(items):
        if isinstance(item, Doc):
            pairs.append(Pair(item, item))
        elif isinstance(item, Example):
            pairs.append(Pair(item.predicted, item.reference))
        else:
            raise TypeError(
                f"Training takes a list of Examples or annotated Docs, but item {number} is a "
                f"{type(item).__name__}. Try Example.from_dict(nlp.make_doc(text), annotations)."
            )
    return pairs
