"""The components that run before one of ours, and what they make of a Doc."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from thinc.api import Model

from spacy_linclass.pipeline.examples import Pair

STOCK_TAGGERS = ("ner", "beam_ner")
"""The factories of spaCy's entity recognizers."""

ANNOTATIONS = ("LEMMA", "POS", "TAG", "MORPH")


def earlier_components(nlp: Language, pipe: Pipe) -> list[str]:
    """Those before `pipe` that are enabled and can run."""
    names = [name for name, component in nlp.components if component is pipe]
    earlier = nlp.component_names[: nlp.component_names.index(names[0])] if names else []
    return [name for name, component in nlp.pipeline if name in earlier and _can_run(component)]


def prepared(
    nlp: Language,
    ready: Sequence[str],
    examples: Sequence[Pair],
    spans_key: str | None,
    *,
    hide_gold: bool,
) -> list[Pair]:
    """Run the components named in `ready` on copies of the predicted side.

    Copies are slow to make. With nothing to run, they are made only if `hide_gold` asks for them,
    or to give Docs from another vocab this pipeline's vectors.
    """
    has_other_vectors = nlp.vocab.vectors.size and any(
        example.predicted.vocab is not nlp.vocab for example in examples
    )
    if not (ready or hide_gold or has_other_vectors):
        return list(examples)
    assigned = {attribute for name in ready for attribute in nlp.get_pipe_meta(name).assigns}
    stale = [column for column in ANNOTATIONS if f"token.{column.lower()}" in assigned]
    copies = (_fresh_copy(example, nlp, stale, spans_key) for example in examples)
    docs = nlp.pipe(copies, disable=[name for name in nlp.pipe_names if name not in ready])
    return [Pair(doc, example.reference) for doc, example in zip(docs, examples, strict=True)]


def _fresh_copy(example: Pair, nlp: Language, stale: list[str], spans_key: str | None) -> Doc:
    """The predicted side in the pipeline's vocab, without gold, and without the columns that the
    pipeline will fill: some components keep what they find there."""
    doc = example.predicted
    if doc.vocab is nlp.vocab:
        copy = doc.copy()
    else:
        copy = Doc(nlp.vocab).from_bytes(doc.to_bytes(exclude=["user_data"]))
        copy.user_data = dict(doc.user_data)
    if doc is example.reference:
        copy.set_ents([], default="missing")
        copy.cats = {}
        copy.spans.pop(spans_key, None)
    if stale and len(copy):
        nothing: Any = np.zeros((len(copy), len(stale)), dtype=np.uint64)
        copy.from_array([*stale], nothing)
    return copy


def _can_run(component: Callable[[Doc], Doc]) -> bool:
    """False for an untrained component, so that a pipeline can be trained in any order."""
    model: Any = getattr(component, "model", None)
    if isinstance(model, Model):
        return all(
            node.has_param(name) is not None for node in model.walk() for name in node.param_names
        )
    return bool(getattr(model, "is_trained", True))
