"""The results of Label Studio's controls, as cells of spans and of labels."""

import html
import re
from collections.abc import Iterator, Sequence
from typing import Any

from spacy_linclass.data.faults import DataWarning
from spacy_linclass.formats.html import LINE_BREAKS
from spacy_linclass.formats.offsets import CHARACTER_UNITS, MarkedText, n_quoted
from spacy_linclass.formats.rows.entities import marks_of
from spacy_linclass.formats.rows.table import NamedRow, Rows

Value = dict[str, Any]
Results = dict[str, list[Value]]
"""What each control holds in one annotation."""

TAG = re.compile(r"<!--.*?-->|<[!/]?([A-Za-z][\w:]*)[^<>]*>", re.DOTALL)


def objects(value: Any) -> list[Value]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def is_result(cell: Any) -> bool:
    keys = {"labels", "hypertextlabels", "taxonomy", "choices"}
    return any(keys & value.keys() for value in objects(cell if isinstance(cell, list) else [cell]))


def with_answers(items: Sequence[tuple[NamedRow, Results] | DataWarning]) -> Rows:
    """Someone has seen an annotated text, so what is not marked is not there. But a text without a
    choice has no label, unless texts may have several."""
    every = [item[1] for item in items if isinstance(item, tuple)]
    of_spans = {name: None for results in every for name, x in _spans(results).items() if x}
    of_choices = {name: None for results in every for name, x in results.items() if _choices(x)}
    has_several = any(sum(len(_choices(x)) for x in each.values()) > 1 for each in every)
    is_html = any("globalOffsets" in x for each in every for y in each.values() for x in y)
    for item in items:
        if isinstance(item, DataWarning):
            yield item
            continue
        row, results = item
        spans, cells = _spans(results), row.cells | dict.fromkeys(results)
        all_spans = [span for each in spans.values() for span in each]
        for name, cell in cells.items():
            if isinstance(cell, str) and is_html and TAG.search(cell):
                cells[name] = _without_markup(cell, all_spans)
            elif isinstance(cell, str) and "\r\n" in cell:
                cells[name] = _as_counted(row, cell, all_spans)
        for name in of_choices if row.is_annotated else ():
            chosen = _choices(results.get(name, []))
            cells[name] = chosen if chosen or has_several else None
        for name in of_spans if row.is_annotated else ():
            cells[f"{name} (spans)" if name in of_choices else name] = spans.get(name, [])
        yield row._replace(cells=cells)


def _choices(values: list[Value]) -> list[str]:
    """Those about the whole text."""
    return [name for value in values if "start" not in value for name in _names(value)]


def _names(value: Value) -> Iterator[str]:
    choices = value.get("choices") or value.get("taxonomy")
    for choice in choices if isinstance(choices, list) else ():
        if choice is not None:
            yield "/".join(map(str, choice)) if isinstance(choice, list) else str(choice)


def _spans(results: Results) -> Results:
    """A taxonomy marks spans of its own, or else says more about one that has a label."""

    def edges(value: Value) -> Value:
        place = value["globalOffsets"] if isinstance(value.get("globalOffsets"), dict) else value
        return {"start": place.get("start"), "end": place.get("end")}

    def labels(value: Value) -> Any:
        return value.get("labels") or value.get("hypertextlabels")

    taken = [edges(value) for values in results.values() for value in values if labels(value)]
    return {
        name: [
            edges(value) | {"text": value.get("text"), "labels": labels(value) or [*_names(value)]}
            for value in values
            if "start" in value
            and (labels(value) or (value.get("taxonomy") and edges(value) not in taken))
        ]
        for name, values in results.items()
    }


def _as_counted(row: NamedRow, text: str, spans: list[Value]) -> str:
    """A browser shows CRLF as one character, and some versions count it so."""
    marks = [mark for span in spans for mark in marks_of(span, row.origin)]

    def agreement(text: str) -> int:
        marked = MarkedText(row.origin, text, marks)
        return max(n_quoted(text, marked.counted_in(unit)) for unit in CHARACTER_UNITS)

    return max(text, text.replace("\r\n", "\n"), key=agreement)


def _without_markup(markup: str, spans: list[Value]) -> str:
    """The offsets count a page's text as it stands between the tags. They are moved to a text in
    which blocks are apart, since words would otherwise run together."""

    def text_with(between_blocks: str) -> str:
        def gap(tag: re.Match[str]) -> str:
            name = (tag[1] or "").lower()
            return "\n" if name == "br" else between_blocks * (name in (*LINE_BREAKS, "td", "th"))

        return html.unescape(TAG.sub(gap, markup))

    counted, text = text_with(""), re.sub(r"\s*\n\s*", "\n", text_with("\n")).strip()
    places = [match.start() for match in re.finditer(r"\S", text)]
    for span in (x for x in spans if isinstance(x["start"], int) and isinstance(x["end"], int)):
        first, stop = (len("".join(counted[: span[edge]].split())) for edge in ("start", "end"))
        if first < stop:
            span["start"], span["end"] = places[first], places[stop - 1] + 1
    return text
