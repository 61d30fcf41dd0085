"""The gold of a Doc: reading it, and setting its spans.

Throughout, a key names a group of `doc.spans`, and the key None stands for `doc.ents`.
"""

import unicodedata
from collections.abc import Iterable, Sequence

from spacy.tokens import Doc, Span, SpanGroup

from spacy_linclass.data.categories import true_labels
from spacy_linclass.data.faults import MISALIGNED, OVERLAPPING, leave_out
from spacy_linclass.data.keys import LOST_FROM, LOST_MENTIONS, REJECTED_MENTIONS, UNKNOWN_STRETCHES
from spacy_linclass.data.mention import Mention, Stretch
from spacy_linclass.data.origin import Origin

FEWEST_LOST, MOST_LOST = 2, 1 / 3
"""Training stops if so many mentions miss the token edges, and more than this share."""


def spans_in(doc: Doc, key: str | None) -> Sequence[Span]:
    return doc.ents if key is None else [span for span in doc.spans.get(key, ()) if span.label]


def all_spans(doc: Doc) -> list[Span]:
    return [span for key in (None, *doc.spans) for span in spans_in(doc, key)]


def labels_of(*docs: Doc) -> set[str]:
    """The labels of the true categories and of the spans."""
    return category_labels(docs) | span_labels(docs)


def category_labels(docs: Iterable[Doc]) -> set[str]:
    return {label for doc in docs for label in true_labels(doc.cats)}


def span_labels(docs: Iterable[Doc]) -> set[str]:
    return {span.label_ for doc in docs for span in all_spans(doc)}


def is_annotated(doc: Doc, key: str | None) -> bool:
    if key is None:
        return doc.has_annotation("ENT_IOB") or bool(_lost_from(doc, None))
    return key in doc.spans


def has_gold(doc: Doc) -> bool:
    return bool(doc.cats) or any(is_annotated(doc, key) for key in (None, *doc.spans))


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


def gold_mentions(doc: Doc, key: str | None) -> list[Mention]:
    """All the gold spans, including those that are misaligned or overlap."""
    return sorted({*map(Mention.of, spans_in(doc, key)), *_lost_from(doc, key)})


def lost_mentions(doc: Doc, kind: str | None = None) -> list[Mention]:
    """The gold mentions that the Doc cannot hold: all, or those with one kind of fault."""
    lost = LOST_MENTIONS.get(doc)
    return [Mention(start, end, label) for start, end, label, x in lost if kind in (None, x)]


def _lost_from(doc: Doc, key: str | None) -> list[Mention]:
    return lost_mentions(doc) if LOST_FROM.get(doc) in (None, key or "") else []


def rejected_mentions(doc: Doc) -> list[Mention]:
    return [Mention(*each) for each in REJECTED_MENTIONS.get(doc)]


def unknown_stretches(doc: Doc, key: str | None) -> list[Stretch]:
    """The characters that have no annotation. A lost mention is annotation."""
    if not is_annotated(doc, key):
        return [(0, len(doc.text))]
    if key is not None:
        return [(start, end) for start, end in UNKNOWN_STRETCHES.get(doc.spans[key])]
    lost = _lost_from(doc, None)
    missing = ((token.idx, token.idx + len(token)) for token in doc if not token.ent_iob)
    return [stretch for stretch in missing if not any(each.overlaps(*stretch) for each in lost)]


def set_mentions(
    doc: Doc,
    mentions: Iterable[Mention],
    file: str,
    unknown: Sequence[tuple[int, int]] = (),
    spans_key: str | None = None,
) -> Doc:
    """Set `doc.ents`, or the group `spans_key`. The characters in `unknown` have no annotation.

    A mention that misses token edges is a warning, and its tokens are left unknown rather than
    outside. Of entities that overlap, the longest is kept, with a warning for the others.
    """

    def tokens_of(start: int, end: int, label: str = "") -> Span:
        span = doc.char_span(start, end, label, alignment_mode="expand")
        assert span is not None
        return span

    lost: list[tuple[int, int, str, str]] = []
    entities: list[Span] = []
    taken: set[int] = set()
    missing = {token.i for start, end in unknown for token in tokens_of(start, end)}
    distinct = {(each.start, each.end, each.label): each for each in mentions}.values()
    for mention in sorted(distinct, key=lambda mention: mention.start - mention.end):
        span = tokens_of(mention.start, mention.end, mention.label)
        positions = range(span.start, span.end)
        if (span.start_char, span.end_char) != (mention.start, mention.end):
            kind, problem = MISALIGNED, f"misses the token edges of {span.text!r}"
            missing.update(positions)
        elif spans_key is None and not taken.isdisjoint(positions):
            kind = OVERLAPPING
            problem = "overlaps another mention that is at least as long (--spans-key keeps both)"
        else:
            entities.append(span)
            taken.update(positions)
            continue
        lost.append((mention.start, mention.end, mention.label, kind))
        text = span.text[mention.start - span.start_char : mention.end - span.start_char]
        leave_out(Origin(file, mention.line), kind, f"the {mention.label} {text!r} {problem}")
    LOST_MENTIONS.set(doc, lost)
    LOST_FROM.set(doc, (spans_key or "") if lost else None)
    if spans_key is None:
        doc.set_ents(entities, missing=[doc[i : i + 1] for i in missing - taken])
    else:
        entities.sort(key=lambda span: (span.start, -span.end))
        doc.spans[spans_key] = SpanGroup(doc, name=spans_key, spans=entities)
        UNKNOWN_STRETCHES.set(doc.spans[spans_key], list(unknown))
    return doc


def check_alignment(docs: Sequence[Doc]) -> None:
    """Refuse training data of which much would be lost."""
    lost = [doc.text[x.start : x.end] for doc in docs for x in lost_mentions(doc, MISALIGNED)]
    n_mentions = len(lost) + sum(len(x) for doc in docs for x in (doc.ents, *doc.spans.values()))
    if len(lost) < FEWEST_LOST or len(lost) <= MOST_LOST * n_mentions:
        return
    # Scripts without spaces have neither capitals nor small letters.
    is_caseless = 2 * sum(any(unicodedata.category(c) == "Lo" for c in x) for x in lost) > len(lost)
    cure = (
        "If the language is written without spaces, give --lang, such as zh, ja or th. With zh, "
        "each character is a token, which serves any of them."
        if is_caseless
        else "Check that offsets count characters from 0, that an end is the first character after "
        "the span, and that the text was not changed after annotation."
    )
    raise ValueError(
        f"{len(lost):,} of {n_mentions:,} spans start or end inside a token, as {lost[0]!r} does, "
        f"and could not be learned. {cure}"
    )
