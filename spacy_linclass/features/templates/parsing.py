"""The template language: `lower[-1]`, the bag `lower[-6:-1]`, the conjunction `a[0]+b[1]`."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from spacy_linclass.features.attributes.catalog import get_attribute

LABEL = "label"
PREVIOUS_LABEL = f"{LABEL}[-1]"

MAX_OFFSET = 100
MAX_FEATURES_PER_TOKEN = 2000

TERM = re.compile(r"([^\[\]+=]+)\[([+-]?[0-9]{1,9})(?::([+-]?[0-9]{1,9}))?\]")
PLUS_BETWEEN_TERMS = re.compile(r"(?<=\])\+")


@dataclass(frozen=True)
class Term:
    """An attribute at one offset or, in a bag, at several."""

    attribute: str
    offsets: range

    def __str__(self) -> str:
        first, last = self.offsets[0], self.offsets[-1]
        return (
            f"{self.attribute}[{first}]" if first == last else f"{self.attribute}[{first}:{last}]"
        )


@dataclass(frozen=True)
class Template:
    """One term, or a conjunction of several."""

    terms: tuple[Term, ...]

    def __str__(self) -> str:
        return "+".join(map(str, self.terms))

    @property
    def n_features(self) -> int:
        return math.prod(len(term.offsets) for term in self.terms)


def parse_templates(texts: Sequence[str]) -> list[Template]:
    """A template that stands twice counts once."""
    if isinstance(texts, str) or not texts:
        raise ValueError(f'`templates` must be a list such as ["lower[0]"], not {texts!r}.')
    templates = list(dict.fromkeys(map(parse_template, texts)))
    n_features = sum(template.n_features for template in templates)
    if n_features > MAX_FEATURES_PER_TOKEN:
        raise ValueError(
            f"The templates give {n_features} features per token, and the limit is "
            f"{MAX_FEATURES_PER_TOKEN}. Use fewer templates or narrower ranges."
        )
    return templates


def parse_template(text: str) -> Template:
    try:
        parts = PLUS_BETWEEN_TERMS.split("".join(str(text).split()))
        template = Template(tuple(map(_parse_term, parts)))
        if str(template) != PREVIOUS_LABEL:
            for term in template.terms:
                if term.attribute == LABEL:
                    raise ValueError(f"The only template on labels is {PREVIOUS_LABEL}, alone.")
                get_attribute(term.attribute)
    except ValueError as error:
        raise ValueError(f"Bad template {text!r}. {error}") from None
    return template


def _parse_term(text: str) -> Term:
    match = TERM.fullmatch(text)
    if not match:
        raise ValueError(
            "Write an attribute and an offset, as in lower[-1]; a range, as in lower[-6:-1]; "
            "or several of these joined by +."
        )
    first, last = int(match[2]), int(match[3] or match[2])
    if first > last:
        raise ValueError(f"A range runs from left to right: write [{last}:{first}].")
    if max(-first, last) > MAX_OFFSET:
        raise ValueError(f"Offsets must lie between -{MAX_OFFSET} and {MAX_OFFSET}.")
    return Term(match[1], range(first, last + 1))
