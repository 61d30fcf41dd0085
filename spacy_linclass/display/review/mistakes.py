"""What went wrong in one case, in words and as highlights in its text."""

from collections.abc import Sequence

from markupsafe import Markup

from spacy_linclass.data.mention import Mention, Stretch
from spacy_linclass.display.marked_text import Highlight, marked_text
from spacy_linclass.evaluation.matching import Kind
from spacy_linclass.messages import percent, quoted, shortened
from spacy_linclass.reviewing.findings import Case

CONTEXT = 120
"""The characters shown on either side of a span, from no further than the next line."""
LONGEST_EXCERPT = 700

NAMES_OF_KINDS = {kind: kind.value for kind in Kind} | {Kind.WRONG_LABEL: "model differs"}
"""Above a label that is under review, "wrong label" would read as a verdict on it."""


def what_went_wrong(case: Case) -> str:
    gold, found, label = case.gold_span, case.answer_span, shortened(case.label)
    if case.kind is Kind.UNLABELLED:
        return "This is the model's guess. There is no gold."
    if case.kind is Kind.RIGHT:
        return "The model agrees with the gold."
    if gold and found:
        faults = _edge_faults(case.document.text, gold, found)
        if gold.label != found.label:
            faults.append(f"took this {shortened(gold.label)} for {shortened(found.label)}")
        return f"The model {', and '.join(faults)}."
    if case.kind is Kind.MISS:
        what = f"{quoted(case.text)}, which the gold tags as {label}" if gold else label
        return f"The model missed {what}."
    if case.kind is Kind.FALSE_ALARM:
        what = f"tagged {quoted(case.text)} as {label}" if found else f"added {label}"
        return f"The model {what}, which is not in the gold."
    return f"The model took {label} for {shortened(', '.join(case.answer)) or 'none of these'}."


def _edge_faults(text: str, gold: Mention, found: Mention) -> list[str]:
    def between(a: int, b: int) -> str:
        return quoted(text[min(a, b) : max(a, b)])

    faults = []
    if found.start != gold.start:
        fault = "began too early, with" if found.start < gold.start else "began too late, without"
        faults.append(f"{fault} {between(found.start, gold.start)}")
    if found.end != gold.end:
        fault = "ran on to" if found.end > gold.end else "stopped short of"
        faults.append(f"{fault} {between(found.end, gold.end)}")
    return faults


def highlights_of(case: Case, reasons: str) -> list[Highlight]:
    """Where gold and answer differ, each has its mark."""
    gold, found = case.gold_span, case.answer_span
    sure = "" if case.confidence is None else percent(case.confidence)
    if found and case.kind in (Kind.RIGHT, Kind.UNLABELLED):
        return [Highlight(found, sure, "", reasons)]
    marks = []
    if gold:
        note = "gold" if found else "missed"
        marks.append(Highlight(gold, note, "gold", reasons))
    if found:
        note = f"{case.kind.value} {sure}".strip()
        marks.append(Highlight(found, note, "found", reasons))
    return marks


def excerpt(text: str, marks: Sequence[Highlight] = ()) -> Markup:
    return stretch(text, marks, *excerpt_edges(text, marks))


def excerpt_edges(text: str, marks: Sequence[Highlight] = ()) -> Stretch:
    """The marks with a little of the text round them, or else the text's beginning."""
    start, end = 0, len(text)
    if marks:
        first, last = min(mark.span.start for mark in marks), max(mark.span.end for mark in marks)
        before = text[max(first - CONTEXT, 0) : first].split("\n")
        after = text[last : last + CONTEXT].split("\n")
        start = first - len("\n".join(before[-2:]).lstrip("\r\n"))
        end = last + len("\n".join(after[:2]).rstrip())
    return start, min(end, start + LONGEST_EXCERPT)


def stretch(text: str, marks: Sequence[Highlight], start: int, end: int) -> Markup:
    """Some characters of a text, with an ellipsis where a line is cut or the rest is left out."""
    opening = "…" if start and text[start - 1] != "\n" else ""
    closing = " …" if text[end : end + CONTEXT].strip() else ""
    shift = len(opening) - start
    inside = [
        mark._replace(span=Mention(max(x.start, start) + shift, min(x.end, end) + shift, x.label))
        for mark in marks
        if (x := mark.span).overlaps(start, end)
    ]
    return marked_text(opening + text[start:end] + closing, inside)
