"""The gold spans of a Doc, whether they stand in `doc.ents` or in a group of `doc.spans`.

Throughout, a key names a group, and the key None stands for `doc.ents`.
"""

from collections.abc import Iterable, Sequence

from spacy.tokens import Doc, Span

from spacy_linclass.formats.mentions import UNKNOWN, lost_mentions
from spacy_linclass.textcat.labels import true_labels

Offsets = tuple[int, int, str]
"""A first character, an end and a label."""


def spans_in(doc: Doc, key: str | None) -> Sequence[Span]:
    return doc.ents if key is None else [span for span in doc.spans.get(key, ()) if span.label]


def all_spans(doc: Doc) -> list[Span]:
    return [span for key in (None, *doc.spans) for span in spans_in(doc, key)]


def labels_of(*docs: Doc) -> set[str]:
    """The labels of the true categories and of the spans."""
    categories = {label for doc in docs for label in true_labels(doc.cats)}
    return categories | {span.label_ for doc in docs for span in all_spans(doc)}


def is_annotated(doc: Doc, key: str | None) -> bool:
    if key is None:
        return doc.has_annotation("ENT_IOB") or bool(lost_mentions(doc))
    return key in doc.spans


def gold_key(docs: Sequence[Doc], wanted: str | None) -> str | None:
    """The key of a corpus's gold: the wanted one if it is there, else the only one with spans."""
    if any(wanted in doc.spans for doc in docs):
        return wanted
    keys = filled_keys(docs)
    return keys[0] if len(keys) == 1 and not any(doc.ents for doc in docs) else None


def filled_keys(docs: Sequence[Doc]) -> list[str]:
    return sorted({key for doc in docs for key in doc.spans if spans_in(doc, key)})


def check_gold_key(docs: Sequence[Doc], wanted: str | None) -> None:
    """Refuse data whose only gold is in several groups, of which none is the wanted one."""
    keys = filled_keys(docs)
    if keys and not gold_key(docs, wanted) and not any(doc.ents or doc.cats for doc in docs):
        raise ValueError(
            f"The data has spans under the keys {keys}. Choose one with --spans-key (`spans_key`)."
        )


def offsets_of(spans: Iterable[Span]) -> list[Offsets]:
    return [(span.start_char, span.end_char, span.label_) for span in spans]


def gold_mentions(doc: Doc, key: str | None) -> list[Offsets]:
    """All the gold spans, including those that are misaligned or overlap."""
    return sorted({*offsets_of(spans_in(doc, key)), *lost_mentions(doc)})


def unknown_stretches(doc: Doc, key: str | None) -> list[tuple[int, int]]:
    """The characters that have no annotation. A lost mention is annotation."""
    if not is_annotated(doc, key):
        return [(0, len(doc.text))]
    if key is not None:
        return [(start, end) for start, end in doc.spans[key].attrs.get(UNKNOWN, ())]
    lost = lost_mentions(doc)
    missing = ((token.idx, token.idx + len(token)) for token in doc if not token.ent_iob)
    return [(a, b) for a, b in missing if not any(a < end and start < b for start, end, _ in lost)]
