"""Gold that contradicts itself. No model is needed to find it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from spacy.matcher import PhraseMatcher
from spacy.tokens import Doc

from spacy_linclass.data.categories import true_labels
from spacy_linclass.data.cells import cells_of
from spacy_linclass.data.copies import text_keys
from spacy_linclass.data.mention import Mention
from spacy_linclass.evaluation.matching import SpanComparison
from spacy_linclass.reviewing.findings import Conflict, Document, Documents, Occurrence


def conflicting_texts(
    documents: Documents, labels: Sequence[str], *, is_exclusive: bool
) -> list[Conflict]:
    """Copies of a text, with the same feature cells, of which one affirms what another denies."""
    copies, wanted = defaultdict(list), set(labels)
    labelled = [doc for doc in documents if doc.cats]
    for doc, key in zip(labelled, text_keys(labelled), strict=True):
        copies[key, frozenset(cells_of(doc).items())].append(doc)
    conflicts = []
    for docs in (docs for docs in copies.values() if docs[1:]):
        golds = [wanted.intersection(true_labels(doc.cats)) for doc in docs]
        affirmed = set[str]().union(*golds)
        if any(
            (affirmed if is_exclusive and gold else affirmed.intersection(doc.cats)) - gold
            for doc, gold in zip(docs, golds, strict=True)
        ):
            places = map(documents.__getitem__, docs)
            occurrences = [
                Occurrence(place, tuple(sorted(gold)))
                for place, gold in zip(places, golds, strict=True)
            ]
            conflicts.append(_conflict(docs[0].text, occurrences))
    return sorted(conflicts, key=lambda conflict: -len(conflict.occurrences))


def phrase_occurrences(
    compared: Sequence[SpanComparison], documents: Documents
) -> dict[str, list[Occurrence]]:
    """The places of each phrase that is tagged somewhere. One that is part of another mention, or
    lies in unannotated text, does not count."""
    if not compared:
        return {}
    vocab = compared[0].gold_doc.vocab
    found: dict[str, list[Occurrence]] = defaultdict(list)
    patterns = set()
    for each in compared:
        doc, labels = each.gold_doc, defaultdict(list)
        for mention in sorted(each.gold):
            labels[mention.edges].append(mention.label)
        for (start, end), own in labels.items():
            _add(found, documents[doc], Mention(start, end, own[0]), tuple(own))
            if span := doc.char_span(start, end):
                patterns.add(tuple(token.text for token in span))
    matcher = PhraseMatcher(vocab)
    matcher.add("phrase", [Doc(vocab, words=list(words)) for words in patterns])
    for each in compared if patterns else ():
        doc = each.gold_doc
        is_taken = bytearray(len(documents[doc].text))
        for start, end in (*(mention.edges for mention in each.gold), *each.unknown):
            is_taken[start:end] = b"\1" * (end - start)
        for span in matcher(doc, as_spans=True):
            if not any(is_taken[span.start_char : span.end_char]):
                _add(found, documents[doc], Mention(span.start_char, span.end_char, ""), ())
    return found


def conflicting_phrases(occurrences: Mapping[str, Sequence[Occurrence]]) -> list[Conflict]:
    """First come those with the clearest majority for a label, whose exceptions are likeliest to be
    slips. A bare number or a single sign has no meaning of its own, and is left out."""

    def majority(conflict: Conflict) -> float:
        sizes = Counter(each.labels for each in conflict.occurrences)
        return max(n for labels, n in sizes.items() if labels) / (sizes.total() + 1)

    conflicts = [
        _conflict(phrase, own)
        for phrase, own in occurrences.items()
        if len({each.labels for each in own}) > 1 and not (phrase.isdecimal() or len(phrase) == 1)
    ]
    return sorted(conflicts, key=lambda conflict: (-majority(conflict), conflict.text))


def phrase_of(document: Document, span: Mention) -> str:
    return " ".join(document.text[span.start : span.end].split())


def _add(
    found: dict[str, list[Occurrence]], document: Document, span: Mention, labels: tuple[str, ...]
) -> None:
    found[phrase_of(document, span)].append(Occurrence(document, labels, span))


def _conflict(text: str, occurrences: Sequence[Occurrence]) -> Conflict:
    sizes = Counter(each.labels for each in occurrences)
    return Conflict(text, sorted(occurrences, key=lambda each: (sizes[each.labels], each.labels)))
