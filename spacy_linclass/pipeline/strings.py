"""A tagger's entities in plain strings. Where it can, it makes no Docs."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from spacy.language import Language

from spacy_linclass.data.gold import spans_in
from spacy_linclass.data.mention import Entity
from spacy_linclass.decoding.spans import Spans
from spacy_linclass.features.tokens.batches import batches
from spacy_linclass.features.tokens.tokens import TextTokens
from spacy_linclass.pipeline.confidence import confidence_of
from spacy_linclass.pipeline.tagger import TaggerComponent
from spacy_linclass.training.threads import in_threads

CHARACTERS_PER_BATCH = 50_000


def entities_in(
    texts: Sequence[str], nlp: Language, pipe: TaggerComponent, threads: int | None
) -> list[list[Entity]]:
    """What the tagger finds with no other components than those that it needs."""
    if not pipe.reads_strings(texts):
        return list(_by_docs(texts, nlp, pipe))
    [tagger], result = pipe.estimator.layers, []

    def tagged(part: list[str]) -> tuple[TextTokens, Spans]:
        tokens = tagger.reader.of_texts(part, tagger.resources)
        return tokens, tagger.predict(tokens, np.zeros(len(tokens), bool), pipe.given_threshold)

    parts = list(batches(texts, max_tokens=CHARACTERS_PER_BATCH))
    for part, (tokens, spans) in zip(parts, in_threads(tagged, parts, threads), strict=True):
        found = _entities(tokens, spans, tagger.labels)
        for number in tokens.oddly_spaced_docs():  # whose no-break spaces must become plain ones
            [found[number]] = _by_docs([part[number]], nlp, pipe)
        result += found
    return result


def entities_and_confidences(
    texts: list[str], pipe: TaggerComponent
) -> tuple[list[list[Entity]], list[float]] | None:
    """With its confidence in each whole text. None if that takes Docs."""
    if not pipe.reads_strings(texts):
        return None
    [tagger] = pipe.estimator.layers
    if (tokens := tagger.reader.of_texts(texts, tagger.resources)).oddly_spaced_docs():
        return None
    is_blocked = np.zeros(len(tokens), bool)
    spans, confidences = tagger.predict_with_confidence(tokens, is_blocked, pipe.given_threshold)
    return _entities(tokens, spans, tagger.labels), confidences.tolist()


def _entities(tokens: TextTokens, spans: Spans, names: Sequence[str]) -> list[list[Entity]]:
    starts, ends = tokens.first_characters[spans.starts], tokens.end_characters[spans.ends - 1]
    labels = map(names.__getitem__, spans.types.tolist())
    found = list(map(Entity, starts.tolist(), ends.tolist(), labels, spans.confidences.tolist()))
    firsts = np.searchsorted(spans.starts, tokens.starts).tolist()
    return [found[first:stop] for first, stop in pairwise(firsts)]


def _by_docs(texts: Sequence[str], nlp: Language, pipe: TaggerComponent) -> Iterator[list[Entity]]:
    others = set(nlp.pipe_names) - {*pipe.needs(), pipe.name}
    for doc in nlp.pipe(map(str, texts), disable=others):
        scored = ((span, confidence_of(span)) for span in spans_in(doc, pipe.spans_key))
        yield [Entity(x.start_char, x.end_char, x.label_, y) for x, y in scored if y is not None]
