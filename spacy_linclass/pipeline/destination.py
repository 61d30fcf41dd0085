"""Where a tagger's spans go, and what becomes of those that are there."""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.util import registry

from spacy_linclass.linear.arrays import Flags
from spacy_linclass.pipeline.examples import earlier_components
from spacy_linclass.pipeline.found_spans import (
    Found,
    blocked_in,
    write_to_entities,
    write_to_group,
)
from spacy_linclass.pipeline.hosts import STOCK_TAGGERS

Scorer = Callable[..., Any]


@dataclass(frozen=True)
class Destination:
    """The settings `overwrite` and `spans_key`, which do not shape the weights."""

    overwrite: bool = False
    spans_key: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.overwrite, bool):
            raise ValueError(f"`overwrite` must be true or false, not {self.overwrite!r}.")
        if not (self.spans_key is None or (isinstance(self.spans_key, str) and self.spans_key)):
            raise ValueError(f'`spans_key` must be a name such as "sc", not {self.spans_key!r}.')

    def blocked(self, doc: Doc, own: Doc) -> Flags:
        """Which of the tagger's own tokens no span may hold."""
        if self.spans_key:
            return np.zeros(len(own), dtype=bool)
        return blocked_in(doc, own, overwrite=self.overwrite)

    def warn_if_blocked(self, nlp: Language, pipe: Any) -> None:
        """A ruler is meant to come first, but a general model claims most names and times."""
        models = [
            x for x in earlier_components(nlp, pipe) if nlp.pipe_factories[x] in STOCK_TAGGERS
        ]
        if models and self == Destination():
            warnings.warn(
                f"The entities of {models[0]!r} block those of {pipe.name!r}. To replace them, set "
                f"nlp.get_pipe({pipe.name!r}).overwrite = True. To keep both, set its `spans_key`.",
                stacklevel=2,
            )

    def write(self, doc: Doc, found: Iterable[Found]) -> None:
        if self.spans_key:
            write_to_group(doc, self.spans_key, found, overwrite=self.overwrite)
        else:
            write_to_entities(doc, found)

    def scorer_in_place_of(self, scorer: Scorer | None) -> Scorer | None:
        """spaCy's scorer of a span group, where the default one would score the entities."""
        if self.spans_key and scorer is registry.scorers.get("spacy.ner_scorer.v1")():
            make = registry.scorers.get("spacy.overlapping_labeled_spans_scorer.v1")
            return make(self.spans_key)  # type: ignore[no-any-return]
        return None

    def declare(self, nlp: Language, pipe: Pipe) -> None:
        """Tell a pipeline, so that it saves these settings and trains by the right scores."""
        for name in (name for name, component in nlp.components if component is pipe):
            nlp.get_pipe_config(name).update(asdict(self))
            meta = nlp.get_factory_meta(nlp.get_pipe_meta(name).factory)
            if self.spans_key:
                weights = {
                    score.replace("ents", f"spans_{self.spans_key}"): weight
                    for score, weight in (meta.default_score_weights or {}).items()
                }
                meta = replace(
                    meta, assigns=["doc.spans"], scores=[*weights], default_score_weights=weights
                )
            nlp._pipe_meta[name] = meta  # spaCy offers no way to vary it with a setting
