"""Fast linear models for spaCy. The components need no import: use `nlp.add_pipe`."""

from typing import TYPE_CHECKING

from spacy_linclass.display.explanation import Explanation
from spacy_linclass.display.scores import Scores
from spacy_linclass.formats.dataset import read_docs
from spacy_linclass.formats.inline import TaggedText, read_inline, write_inline
from spacy_linclass.formats.mentions import Mention
from spacy_linclass.formats.model_columns import doc_from_row
from spacy_linclass.formats.source import ReadOptions
from spacy_linclass.pipeline.confidence import best_answers
from spacy_linclass.recipes.classifier import TextClassifier
from spacy_linclass.recipes.evaluation import cross_validate, evaluate
from spacy_linclass.recipes.review.result import Review
from spacy_linclass.recipes.setup import add_components, blank_pipeline
from spacy_linclass.recipes.storage import save_pipeline
from spacy_linclass.recipes.training import fit_pipeline, hold_out
from spacy_linclass.tagger.settings import DEFAULT_TEMPLATES

if TYPE_CHECKING:
    from spacy_linclass.recipes.review.reviewing import review
else:

    def __getattr__(name: str) -> object:
        """spaCy imports this package for any pipeline, so compiled code waits until it is used."""
        if name != "review":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from spacy_linclass.recipes.review.reviewing import review

        return review


__all__ = [
    "DEFAULT_TEMPLATES",
    "Explanation",
    "Mention",
    "ReadOptions",
    "Review",
    "Scores",
    "TaggedText",
    "TextClassifier",
    "add_components",
    "best_answers",
    "blank_pipeline",
    "cross_validate",
    "doc_from_row",
    "evaluate",
    "fit_pipeline",
    "hold_out",
    "read_docs",
    "read_inline",
    "review",
    "save_pipeline",
    "write_inline",
]
