"""Spelling the user's labels and names so that they come through spaCy's config unchanged.

The config makes a section of a dict, and then ends a key at `:` or `=`, takes `#` for a comment
and `@` for a function. So a dict with such a key is spelled as a list of pairs. In a value, the
config doubles `$` at each save, so that is spelled `&dollar;`. This file imports nothing compiled.
"""

import re
from collections.abc import Mapping
from typing import Any

from spacy.language import Language
from spacy.util import registry

from spacy_linclass.pipeline.host.internals import Block, rewrite_components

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


def read_settings(nlp: Language, settings: Mapping[str, Any]) -> dict[str, Any]:
    """For a factory: its settings decoded, and the pipeline made to save them encoded."""
    if encoded(settings) != settings:
        rewrite_components(nlp, _encoded_if_ours)
    return decoded(settings)


def _encoded_if_ours(block: Block) -> Block:
    return encoded(block) if block.get("factory", "").startswith("linclass_") else block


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
