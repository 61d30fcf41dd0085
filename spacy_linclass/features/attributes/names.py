"""From the name of a feature, as a user types it, to its key."""

from collections.abc import Sequence

from spacy_linclass.features.attributes.attribute import Values
from spacy_linclass.features.tokens.lexicon import END, START
from spacy_linclass.linear.hashing import feature_key


def checked_key(template: str, kinds: Sequence[Values], text: str) -> int:
    """The key of `template=text`, where `text` holds a value of each of the kinds.

    A feature that could never fire is refused, since a weight on it would silently do nothing.
    """
    name = f"{template}={text}"
    values = text.split(" ") if len(kinds) > 1 else [text]
    if len(values) != len(kinds) or not all(values):
        raise ValueError(
            f"The feature {name!r} needs {len(kinds)} value(s) after the =, parted by spaces."
        )
    for kind, value in zip(kinds, values, strict=True):
        if not _is_possible(kind, value):
            raise ValueError(
                f"{name!r} can never fire: where {value!r} stands, a value is {kind.value}."
            )
    return feature_key(template, *values)


def _is_possible(kind: Values, value: str) -> bool:
    if kind is Values.FLAG:
        return value in ("True", "False", START, END)
    return kind is Values.ANY or value == value.lower()
