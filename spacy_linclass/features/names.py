"""From the name of a feature, as a user types it, to its key."""

from collections.abc import Sequence

from spacy_linclass.features.layout import OTHER_WORDS
from spacy_linclass.features.lexicon import END, START
from spacy_linclass.features.words import FLAGS, SPACE_FLAGS
from spacy_linclass.linear.hashing import feature_key

YES_OR_NO = {*FLAGS, *SPACE_FLAGS, "timeid", "trailing_space", "seen_in_lower"}
IN_LOWER_CASE = ("lower", "prefix", "suffix", "chars", "first_", *OTHER_WORDS)


def checked_key(template: str, attributes: Sequence[str], text: str) -> int:
    """The key of `template=text`, where `text` holds a value for each of the attributes.

    A feature that could never fire is refused, since a weight on it would silently do nothing.
    """
    name = f"{template}={text}"
    values = text.split(" ") if len(attributes) > 1 else [text]
    if len(values) != len(attributes) or not all(values):
        raise ValueError(
            f"The feature {name!r} needs {len(attributes)} value(s) after the =, parted by spaces."
        )
    for attribute, value in zip(attributes, values, strict=True):
        if attribute in YES_OR_NO and value not in ("True", "False", START, END):
            raise ValueError(f"{name!r} can never fire: `{attribute}` is True or False.")
        if attribute.startswith(IN_LOWER_CASE) and value != value.lower():
            raise ValueError(f"{name!r} can never fire: `{attribute}` is in lower case.")
    return feature_key(template, *values)
