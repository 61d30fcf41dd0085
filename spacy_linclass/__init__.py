"""Fast linear models for spaCy. The components need no import: use `nlp.add_pipe`."""

from spacy_linclass.formats.inline import Mention, TaggedText, read_inline, write_inline
from spacy_linclass.pipeline.confidence import best_answers
from spacy_linclass.pipeline.defaults import DEFAULT_TEMPLATES

__all__ = [
    "DEFAULT_TEMPLATES",
    "Mention",
    "TaggedText",
    "best_answers",
    "read_inline",
    "write_inline",
]
