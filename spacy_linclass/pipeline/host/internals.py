"""What spaCy offers no public way to do. `tests/pipeline/host/test_internals.py` has a test for
each, which fails when spaCy changes. This file imports nothing compiled."""

import sys
from collections.abc import Callable
from typing import Any

from spacy.language import FactoryMeta, Language
from thinc.api import Config

Block = dict[str, Any]
"""A component's section of the config."""


def calling_pipeline() -> Language | None:
    """The pipeline whose method has called the caller.

    A sourced component must know its new pipeline, for its tokens and its earlier components. But
    spaCy tells it nothing, and may even give the old pipeline the same vocab. All that it does is
    to assign the component's name.
    """
    caller = sys._getframe(2).f_locals.get("self")
    return caller if isinstance(caller, Language) else None


def set_pipe_meta(nlp: Language, name: str, meta: FactoryMeta) -> None:
    """What a component assigns, and its score weights, belong to its factory. A tagger with
    `spans_key` needs its own, or `spacy train` would pick the best model by `ents_f`."""
    nlp._pipe_meta[name] = meta


def rewrite_components(nlp: Language, rewrite: Callable[[Block], Block]) -> None:
    """Pass each component's settings through `rewrite` whenever spaCy writes the config.

    `nlp.add_pipe` records the settings as they were given, and a factory cannot change them.
    """
    nlp.config = config = _RewritingConfig(nlp.config)
    config.rewrite = rewrite


class _RewritingConfig(Config):
    """`Language.config` assigns the key `components` each time that it is read."""

    rewrite: Callable[[Block], Block] = dict

    def __setitem__(self, key: str, value: Any) -> None:
        if key == "components":
            value = {name: self.rewrite(block) for name, block in value.items()}
        super().__setitem__(key, value)


def extension_key(name: str, start: int, end: int) -> Any:
    """Where in `doc.user_data` spaCy keeps `span._.name`, for the span of these characters.
    Writing there takes a fraction of the time of making the Span."""
    return "._.", name, start, end
