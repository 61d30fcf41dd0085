"""From the entities or the span group of a gold Doc to the tagger's gold."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from spacy.attrs import ENT_IOB, ORTH
from spacy.tokens import Doc
from spacy.training import Example

from spacy_linclass.data.gold import gold_mentions, lost_mentions, unknown_stretches
from spacy_linclass.linear.arrays import Positions
from spacy_linclass.pipeline.entities import IOB_OUTSIDE
from spacy_linclass.pipeline.examples import Pair
from spacy_linclass.pipeline.host.own_tokens import are_alike, character_edges, covering
from spacy_linclass.tagger.gold import TaggedDoc, outermost


def tagged_spans(pair: Pair, key: str | None, *, may_overlap: bool) -> TaggedDoc:
    """The gold under `key`. Mentions that the gold Doc has lost count if they can be learned."""
    if key is None and not (
        lost_mentions(pair.reference) and (may_overlap or not are_alike(*pair))
    ):
        return tagged_doc(pair)
    doc, mentions = pair.predicted, gold_mentions(pair.reference, key)
    stretches = [mention.edges for mention in mentions] + unknown_stretches(pair.reference, key)
    starts, ends = _moved(stretches, pair.reference, doc)
    firsts, stops = (edges.tolist() for edges in covering(doc, starts, ends))
    is_known = np.ones(len(doc), dtype=bool)
    for first, stop in zip(firsts, stops, strict=True):
        is_known[first:stop] = False
    token_starts, token_ends = character_edges(doc)
    entities, misaligned = [], []
    labels = [mention.label for mention in mentions]
    for label, start, end, first, stop in zip(labels, starts, ends, firsts, stops, strict=False):
        if first < stop and (token_starts[first], token_ends[stop - 1]) == (start, end):
            entities.append((first, stop, label))
            is_known[first:stop] = True
        else:
            misaligned.append(label)
    return TaggedDoc(doc, entities, is_known, misaligned)


def outermost_spans(doc: Doc, key: str | None) -> TaggedDoc:
    """A Doc's gold on its own tokens, without the spans that overlap a longer one."""
    gold = tagged_spans(Pair(doc, doc), key, may_overlap=False)
    return gold._replace(entities=outermost(gold.entities))


def _moved(stretches: Sequence[tuple[int, int]], old: Doc, new: Doc) -> tuple[Positions, Positions]:
    """Starts and ends in another Doc. The two sides of an Example may differ in white space."""
    starts, ends = np.array(stretches, dtype=np.int64).reshape(-1, 2).T
    if old is new or are_alike(old, new) or old.text == new.text:
        return starts, ends
    before, after = (np.flatnonzero([not c.isspace() for c in doc.text]) for doc in (old, new))
    first, stop = np.searchsorted(before, [starts, ends])
    return np.append(after, len(new.text))[first], np.append(0, after + 1)[stop]


def tagged_doc(pair: Pair) -> TaggedDoc:
    """The gold entities on the predicted tokens. What is missing or misaligned is not known."""
    predicted, reference = pair
    gold = reference.ents
    if np.array_equal(predicted.to_array(ORTH), reference.to_array(ORTH)):
        # spaCy's alignment costs more than all the features, and is not needed here.
        is_known, entities, lost = reference.to_array(ENT_IOB) == IOB_OUTSIDE, gold, Counter[str]()
    else:
        for entity in gold:
            predicted.vocab.strings.add(entity.label_)
        example = Example(predicted, reference)
        entities, tags = example.get_aligned_ents_and_ner()
        # spaCy calls all white space outside, even in the middle of an unknown stretch.
        both = zip(tags, example.get_aligned("ENT_IOB"), strict=True)
        is_known = np.array([tag == "O" and iob in (IOB_OUTSIDE, None) for tag, iob in both], bool)
        lost = Counter(each.label_ for each in gold) - Counter(each.label_ for each in entities)
    for entity in entities:
        is_known[entity.start : entity.end] = True
    spans = [(entity.start, entity.end, entity.label_) for entity in entities]
    return TaggedDoc(predicted, spans, is_known, list(lost.elements()))
