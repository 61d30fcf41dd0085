"""Every token attribute, by the name that templates use."""

from collections.abc import Sequence
from functools import cache, partial
from typing import Any

from spacy_linclass.features.attributes import (
    document,
    layout,
    name_parts,
    outline,
    past_markup,
    regions,
    times,
)
from spacy_linclass.features.attributes.annotations import ANNOTATIONS, EXTENSION_PREFIX, extension
from spacy_linclass.features.attributes.attribute import Attribute, Family, Values
from spacy_linclass.features.attributes.lists import is_resource, resource
from spacy_linclass.features.tokens.tokens import Tokens
from spacy_linclass.features.tokens.words import (
    AFFIX,
    FLAGS,
    SPACE_FLAGS,
    WORD_ATTRIBUTES,
    word_function,
)

NOT_WORDS = {
    "mentions": Values.ANY,
    "seen_in_lower": Values.FLAG,
    "timeid": Values.FLAG,
    "clock": Values.ANY,
}
"""The values of the other members of a family are words in lower case."""


def _members(module: Any, *, is_another_word: bool) -> dict[str, Attribute]:
    family = Family(module.NAMES, module.columns)
    return {
        name: Attribute(
            partial(family.row, number),
            NOT_WORDS.get(name, Values.LOWER_CASE),
            is_another_word,
            family=family,
        )
        for number, name in enumerate(family.names)
    }


COMPUTED = (
    ANNOTATIONS
    | {"trailing_space": Attribute(partial(Tokens.of_stored_flag, name="SPACY"), Values.FLAG)}
    | {"region": Attribute(regions.region), "brackets": Attribute(regions.brackets)}
    | {
        "section": Attribute(outline.section, Values.LOWER_CASE),
        "nth_time": Attribute(outline.nth_time),
    }
    | {
        "name_part": Attribute(name_parts.name_part),
        "other_name_part": Attribute(name_parts.other_name_part),
    }
    | _members(layout, is_another_word=True)
    | _members(past_markup, is_another_word=True)
    | _members(document, is_another_word=False)
    | _members(times, is_another_word=False)
)


def families_of(names: Sequence[str]) -> list[Family]:
    """Those that give these attributes. All attributes of the word alone make one."""
    of_words = tuple(name for name in names if word_function(name))
    families = [Family(of_words, partial(Tokens.of_several, names=of_words))] if of_words else []
    for name in (name for name in names if name not in of_words):
        attribute = get_attribute(name)
        families.append(attribute.family or Family((name,), attribute.column))
    return list(dict.fromkeys(families))


@cache
def get_attribute(name: str) -> Attribute:
    if name in COMPUTED:
        return COMPUTED[name]
    if word_function(name):
        return Attribute(partial(Tokens.of_words, name=name), _values_of_words(name))
    if name.startswith(EXTENSION_PREFIX) and name != EXTENSION_PREFIX:
        return Attribute(
            partial(extension, name.removeprefix(EXTENSION_PREFIX)), needs_annotation=True
        )
    if is_resource(name):
        return Attribute(partial(resource, name))
    valid = ", ".join([*WORD_ATTRIBUTES, *COMPUTED])
    raise ValueError(
        f"Unknown attribute {name!r}. The valid names are: {valid}, prefixN and suffixN "
        "(such as suffix3), _.name for a custom extension, and in the tagger list.name for a "
        "word list and table.name for a lookups table."
    )


def _values_of_words(name: str) -> Values:
    if name in FLAGS or name in SPACE_FLAGS:
        return Values.FLAG
    return Values.LOWER_CASE if name == "lower" or AFFIX.fullmatch(name) else Values.ANY
