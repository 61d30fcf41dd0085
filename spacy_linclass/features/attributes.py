"""Every token attribute, by the name that templates use."""

from functools import cache, partial

from spacy_linclass.features.annotations import ANNOTATIONS, EXTENSION_PREFIX, extension
from spacy_linclass.features.context import CONTEXT
from spacy_linclass.features.layout import LAYOUT
from spacy_linclass.features.resources import is_resource
from spacy_linclass.features.times import timeid
from spacy_linclass.features.tokens import Column, Tokens
from spacy_linclass.features.words import WORD_ATTRIBUTES, word_function
from spacy_linclass.linear.arrays import Ids

COMPUTED = {**ANNOTATIONS, **LAYOUT, **CONTEXT, "timeid": timeid}


@cache
def get_attribute(name: str) -> Column:
    if name in COMPUTED:
        return COMPUTED[name]
    if word_function(name):
        return partial(Tokens.of_words, name=name)
    if name.startswith(EXTENSION_PREFIX) and name != EXTENSION_PREFIX:
        return partial(extension, name.removeprefix(EXTENSION_PREFIX))
    if is_resource(name):
        return partial(_resource, name)
    valid = ", ".join([*WORD_ATTRIBUTES, *COMPUTED])
    raise ValueError(
        f"Unknown attribute {name!r}. The valid names are: {valid}, prefixN and suffixN "
        "(such as suffix3), _.name for a custom extension, and in the tagger list.name for a "
        "word list and table.name for a lookups table."
    )


def _resource(name: str, tokens: Tokens) -> Ids:
    return tokens.resources[name](tokens)
