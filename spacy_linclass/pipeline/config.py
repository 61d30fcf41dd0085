"""Spelling the user's labels and names so that they come through spaCy's config unchanged.

The config makes a section of a dict, and then ends a key at `:` or `=`, takes `#` for a comment
and `@` for a function. So a dict with such a key is spelled as a list of pairs. In a value, the
config doubles `$` at each save, so that is spelled `&dollar;`. This file imports nothing compiled.
"""

import re
from collections.abc import Mapping
from typing import Any

from spacy.util import registry
from thinc.api import Config

MAPPINGS = ("class_weights", "word_lists")
"""The settings whose keys the user makes up."""

LISTS = ("templates", "text_columns", "feature_columns")
"""The settings whose items the user makes up."""

PLAIN_KEY = re.compile(r"\w+([ ./-]\w+)*")
DOLLAR = "&dollar;"
LITERAL_DOLLAR = re.compile(r"\$(?!\{)")
"""`${paths.rooms}` is one of the config's variables."""


def encoded(settings: Mapping[str, Any]) -> dict[str, Any]:
    """What the config can hold as it is stays as it is."""
    result = dict(settings)
    for name, value in settings.items():
        if name in MAPPINGS and isinstance(value, dict) and not _suits_a_section(value):
            result[name] = [[str(k).replace("$", DOLLAR), _escaped(v)] for k, v in value.items()]
        elif name in (*MAPPINGS, *LISTS) and isinstance(value, list):
            result[name] = _escaped(value)
    return result


def decoded(settings: Mapping[str, Any]) -> dict[str, Any]:
    result = dict(settings)
    for name, value in settings.items():
        if name in MAPPINGS and isinstance(value, list):
            if not all(len(pair) == 2 and isinstance(pair[0], str) for pair in value):
                raise ValueError(f"`{name}` must hold pairs of a name and its value, not {value}.")
            result[name] = dict(_unescaped(value))
        elif name in LISTS:
            result[name] = _unescaped(value)
    return result


class EncodingConfig(Config):
    """A pipeline's config that encodes our components' settings as spaCy fills them in.

    `nlp.add_pipe` records the settings as they were given, and a factory cannot change them.
    """

    def __setitem__(self, key: str, value: Any) -> None:
        if key == "components":
            value = {
                name: encoded(block) if block.get("factory", "").startswith("linclass_") else block
                for name, block in value.items()
            }
        super().__setitem__(key, value)


def _suits_a_section(mapping: dict[Any, Any]) -> bool:
    names_a_function = any(
        str(key).startswith("@") and isinstance(value, str) and registry.has(key[1:], value)
        for key, value in mapping.items()
    )
    return names_a_function or all(
        PLAIN_KEY.fullmatch(str(key)) and _escaped(value) == value for key, value in mapping.items()
    )


def _escaped(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_escaped, value))
    return LITERAL_DOLLAR.sub(DOLLAR, value) if isinstance(value, str) else value


def _unescaped(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_unescaped, value))
    return value.replace(DOLLAR, "$") if isinstance(value, str) else value
