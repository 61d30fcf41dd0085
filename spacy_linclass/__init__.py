"""Fast linear models for spaCy. The components need no import: use `nlp.add_pipe`.

spaCy imports this package for every pipeline in the environment, ours or not. So each public name
is imported only when it is first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from spacy_linclass.data.explanation import Explanation as Explanation
    from spacy_linclass.data.mention import Mention as Mention
    from spacy_linclass.data.splits import hold_out as hold_out
    from spacy_linclass.evaluation.cross_validation import cross_validate as cross_validate
    from spacy_linclass.evaluation.runs import evaluate as evaluate
    from spacy_linclass.evaluation.scores import Scores as Scores
    from spacy_linclass.formats.inline import TaggedText as TaggedText
    from spacy_linclass.formats.inline import read_inline as read_inline
    from spacy_linclass.formats.inline import write_inline as write_inline
    from spacy_linclass.formats.options import ReadOptions as ReadOptions
    from spacy_linclass.pipeline.confidence import best_answers as best_answers
    from spacy_linclass.pipeline.fitting import fit_pipeline as fit_pipeline
    from spacy_linclass.pipeline.setup import add_components as add_components
    from spacy_linclass.pipeline.setup import blank_pipeline as blank_pipeline
    from spacy_linclass.recipes.classifier import TextClassifier as TextClassifier
    from spacy_linclass.recipes.reading import doc_from_row as doc_from_row
    from spacy_linclass.recipes.reading import read_docs as read_docs
    from spacy_linclass.recipes.text_tagger import TextTagger as TextTagger
    from spacy_linclass.recipes.train import TrainingResult as TrainingResult
    from spacy_linclass.recipes.train import train as train
    from spacy_linclass.reviewing.result import Review as Review
    from spacy_linclass.reviewing.review import review as review
    from spacy_linclass.storage.pipelines import save_pipeline as save_pipeline
    from spacy_linclass.tagger.settings import DEFAULT_TEMPLATES as DEFAULT_TEMPLATES

_MODULES = {
    "DEFAULT_TEMPLATES": "tagger.settings",
    "Explanation": "data.explanation",
    "Mention": "data.mention",
    "ReadOptions": "formats.options",
    "Review": "reviewing.result",
    "Scores": "evaluation.scores",
    "TaggedText": "formats.inline",
    "TextClassifier": "recipes.classifier",
    "TextTagger": "recipes.text_tagger",
    "TrainingResult": "recipes.train",
    "add_components": "pipeline.setup",
    "best_answers": "pipeline.confidence",
    "blank_pipeline": "pipeline.setup",
    "cross_validate": "evaluation.cross_validation",
    "doc_from_row": "recipes.reading",
    "evaluate": "evaluation.runs",
    "fit_pipeline": "pipeline.fitting",
    "hold_out": "data.splits",
    "read_docs": "recipes.reading",
    "read_inline": "formats.inline",
    "review": "reviewing.review",
    "save_pipeline": "storage.pipelines",
    "train": "recipes.train",
    "write_inline": "formats.inline",
}


def __dir__() -> list[str]:
    return sorted({*globals(), *_MODULES})


if not TYPE_CHECKING:  # or a type checker would take any misspelled name
    __all__ = list(_MODULES)

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
