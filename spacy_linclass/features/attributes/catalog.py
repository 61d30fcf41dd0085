"""Every token attribute, by the name that templates use."""

from functools import cache, partial

from spacy_linclass.features.attributes.annotations import ANNOTATIONS, EXTENSION_PREFIX, extension
from spacy_linclass.features.attributes.attribute import Attribute, Values
from spacy_linclass.features.attributes.document import DOCUMENT
from spacy_linclass.features.attributes.layout import LAYOUT
from spacy_linclass.features.attributes.lists import is_resource, resource
from spacy_linclass.features.attributes.past_markup import PAST_MARKUP
from spacy_linclass.features.attributes.times import TIMES
from spacy_linclass.features.tokens.tokens import Tokens
from spacy_linclass.features.tokens.words import (
    AFFIX,
    FLAGS,
    SPACE_FLAGS,
    WORD_ATTRIBUTES,
    word_function,
)

COMPUTED = ANNOTATIONS | LAYOUT | PAST_MARKUP | DOCUMENT | TIMES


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
