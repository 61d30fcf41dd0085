"""The suspects and the conflicts as rows, for a file or a terminal."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from heapq import merge, nlargest
from typing import Any

from spacy_linclass.corrections.passages import Passage
from spacy_linclass.corrections.sheet import key_of
from spacy_linclass.data.explanation import Explanation, word_shares
from spacy_linclass.data.mention import Mention
from spacy_linclass.data.prediction import DIGITS
from spacy_linclass.formats.spreadsheet import CORRECTION, KEY, TAGGED
from spacy_linclass.reviewing.findings import Case, Document, Findings

Row = dict[str, Any]

MOST_EXPLAINED = 2000
"""Rows further down have no reasons, each of which takes some milliseconds."""
WORDS_NAMED = 4
CONTEXT = 40
"""Characters on either side of a span."""
OTHERS_NAMED = 3

OF_SUSPECTS = (
    *("id", "file", "line", "text", "gold", "answer", "kind", "suspicion", "confidence"),
    *("reasons", "conflict"),
)
OF_SPANS = ("start", "end", "answer start", "answer end", "answer text", "context")
FILLED_BY_US = {*OF_SUSPECTS, *OF_SPANS, "component", "row", KEY, TAGGED}
"""The columns of both lists. What stands in any other is the user's, and is never overwritten."""


def ranked_suspects(findings: Sequence[Findings]) -> list[tuple[Findings, Case]]:
    lists = ([(each, case) for case in each.suspects] for each in findings)
    return list(merge(*lists, key=lambda pair: -pair[1].suspicion))


def suspect_columns(findings: Sequence[Findings]) -> list[str]:
    return [
        *OF_SUSPECTS,
        *OF_SPANS * any(each.has_spans for each in findings),
        *["component"] * (len(findings) > 1),
        *_last_columns(findings),
    ]


def _last_columns(findings: Sequence[Findings]) -> list[str]:
    has_rows = any(case.document.origin.row for each in findings for case in each.cases)
    has_spans = any(each.has_spans for each in findings)
    return [*["row"] * has_rows, KEY, *[TAGGED] * has_spans, CORRECTION]


def suspect_rows(findings: Sequence[Findings]) -> Iterator[Row]:
    columns = suspect_columns(findings)
    conflicts: dict[tuple[Any, ...], Mapping[tuple[str, ...], list[str]]] = {}
    for name, conflict in ((x.name, conflict) for x in findings for conflict in x.conflicts):
        ids = defaultdict(list)
        for place in conflict.occurrences:
            ids[place.labels].append(place.document.id)
            conflicts[name, place.document, place.span and place.span.edges] = ids
    for rank, (each, case) in enumerate(ranked_suspects(findings)):
        span, found, text = case.span, case.answer_span, case.document.text
        others = conflicts.get((each.name, case.document, span and span.edges))
        row = _place(case.document, span, case.passage) | {
            "text": case.text,
            "gold": _labels(case.gold, each),
            "answer": _labels(case.answer, each),
            "kind": case.kind.value,
            "suspicion": round(case.suspicion, 2 * DIGITS),
            "confidence": case.confidence and round(case.confidence, DIGITS),
            "reasons": in_short(case.explain()) if rank < MOST_EXPLAINED else None,
            "conflict": others and _elsewhere(others, case.gold),
            "answer start": found and found.start,
            "answer end": found and found.end,
            "answer text": found and text[found.start : found.end],
            "component": each.name,
        }
        yield {column: row[column] for column in columns}


def conflict_columns(findings: Sequence[Findings]) -> list[str]:
    of_spans = ["start", "end", "context"] * any(each.has_spans for each in findings)
    return ["id", "file", "line", "text", "gold", "conflict", *of_spans, *_last_columns(findings)]


def conflict_rows(findings: Sequence[Findings]) -> Iterator[Row]:
    """The rows of one conflict share its number."""
    columns = conflict_columns(findings)
    conflicts = ((each, conflict) for each in findings for conflict in each.conflicts)
    for number, (each, conflict) in enumerate(conflicts, start=1):
        for place in conflict.occurrences:
            row = _place(place.document, place.span, None) | {
                "text": conflict.text if place.span else place.document.text,
                "gold": _labels(place.labels, each),
                "conflict": number,
            }
            yield {column: row[column] for column in columns}


def in_short(explanation: Explanation | None) -> str | None:
    """The words that speak most for each side."""
    if explanation is None:
        return None
    shares: dict[str, float] = defaultdict(float)
    for token, share in word_shares(explanation.contributions).items():
        if not explanation.doc[token].is_space:
            shares[explanation.doc[token].lower_] += share
    parts = []
    for side, sign in zip(explanation.sides, (1, -1), strict=True):
        strongest = nlargest(WORDS_NAMED, ((sign * share, word) for word, share in shares.items()))
        if words := [f'"{word}" {share:.2f}' for share, word in strongest if share >= 0.005]:
            parts.append(f"For {side}: {', '.join(words)}.")
    return " ".join(parts) or explanation.verdict


def _place(document: Document, span: Mention | None, passage: Passage | None) -> Row:
    """The cells by which a reader, and a correction, find it."""
    line, tagged = document.line_of(span), passage and passage.tagged(document.text)
    row: Row = {"id": document.id, "file": document.file, "line": line}
    row |= {"row": document.origin.row or line, KEY: key_of(document.text, tagged)}
    row |= {TAGGED: tagged, CORRECTION: None}
    if span is None:
        return row | dict.fromkeys(["start", "end", "context"])
    context = " ".join(document.text[max(span.start - CONTEXT, 0) : span.end + CONTEXT].split())
    return row | {"start": span.start, "end": span.end, "context": context}


def _labels(labels: Sequence[str], findings: Findings) -> list[str] | str | None:
    """As `predict` writes them: a list only where there may be several."""
    return list(labels) if findings.is_multilabel or labels[1:] else next(iter(labels), None)


def _elsewhere(ids: Mapping[tuple[str, ...], list[str]], own: tuple[str, ...]) -> str:
    return "; ".join(
        f"{'|'.join(labels) or 'no label'} at {', '.join(at[:OTHERS_NAMED])}"
        + ", ..." * (len(at) > OTHERS_NAMED)
        for labels, at in ids.items()
        if labels != own
    )
