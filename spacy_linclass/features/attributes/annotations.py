"""Attributes that something else has put on the tokens: earlier components, or the user."""

from functools import partial

from spacy.tokens import Token

from spacy_linclass.features.attributes.attribute import Attribute
from spacy_linclass.features.tokens.tokens import Tokens
from spacy_linclass.features.tokens.words import plain
from spacy_linclass.linear.arrays import Ids

EXTENSION_PREFIX = "_."

PROVIDERS = {
    "lemma": "a lemmatizer",
    "pos": "a morphologizer, or a tagger and an attribute ruler",
    "tag": "a tagger",
    "morph": "a morphologizer",
    "dep": "a parser",
}


def annotation(name: str, tokens: Tokens) -> Ids:
    stored = name.upper()
    if not all(doc.has_annotation(stored) for doc in tokens.docs):
        raise ValueError(
            f"The features read `{name}`, which this document lacks. Add {PROVIDERS[name]} "
            "earlier in the pipeline. For `spacy train`, also list it under "
            "`annotating_components` in [training]; for `nlp.update`, under `annotates`."
        )
    return tokens.of_words("text", stored)


def norm(tokens: Tokens) -> Ids:
    return tokens.of_words("text", "NORM")


def extension(name: str, tokens: Tokens) -> Ids:
    """The one attribute that costs Python work per token. None fires no feature."""
    if not Token.has_extension(name):
        raise ValueError(
            f"The features read `_.{name}`, which is not registered. Call "
            f'Token.set_extension("{name}", ...) first; `spacy train` takes that code with --code.'
        )
    values = [token._.get(name) for doc in tokens.docs for token in doc]
    return tokens.lexicon.value_ids(
        ["" if value is None else plain(str(value)) for value in values]
    )


ANNOTATIONS = {"norm": Attribute(norm)} | {
    name: Attribute(partial(annotation, name), needs_annotation=True) for name in PROVIDERS
}
