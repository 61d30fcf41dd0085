"""The spans that a pipeline predicts, in `doc.ents` and in the groups of our taggers."""

from collections.abc import Iterable
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span

from spacy_linclass.formats.gold_spans import spans_in
from spacy_linclass.recipes.setup import TAGGER


def our_taggers(nlp: Language) -> dict[str, Any]:
    return {name: pipe for name, pipe in nlp.pipeline if nlp.get_pipe_meta(name).factory == TAGGER}


def predicted_spans(nlp: Language, doc: Doc) -> list[Span]:
    """In the order of the text, an outer span before those inside it. They may overlap."""
    keys = dict.fromkeys([None, *(pipe.spans_key for pipe in our_taggers(nlp).values())])
    return in_order(span for key in keys for span in spans_in(doc, key))


def in_order(spans: Iterable[Span]) -> list[Span]:
    """Of two with the same place and label, the later stays."""
    distinct = {(span.start, -span.end, span.label_): span for span in spans}
    return [distinct[place] for place in sorted(distinct)]
