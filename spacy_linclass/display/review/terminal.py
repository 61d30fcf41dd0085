"""The head of each list of a review, for a terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence

from spacy_linclass.display.review.mistakes import NAMES_OF_KINDS
from spacy_linclass.display.scores import headline
from spacy_linclass.display.tables import Table
from spacy_linclass.messages import visible
from spacy_linclass.reviewing.findings import Case, Findings, Occurrence
from spacy_linclass.reviewing.lists import in_short
from spacy_linclass.reviewing.result import Review

SHOWN_CHARACTERS = 90


def review_text(review: Review, top: int) -> str:
    parts = ["\n".join(map(visible, [review.method, *review.notes]))]
    for findings in review.findings:
        parts += _of_findings(findings, top)
    if review.to_label or review.n_near_duplicates:
        title = _title("To label next", review.to_label, top)
        left_out = f" Near-duplicates left out: {review.n_near_duplicates:,}."
        rows = [
            [
                x.document.id,
                f"{x.confidence:.2f}",
                _cut(_guessed(x.guesses), 40),
                _cut(x.document.text, 60),
            ]
            for x in review.to_label[:top]
        ]
        parts += [
            title + left_out,
            Table(["Id", "Confidence", "Guess", "Text"], rows, "<><<").to_text(),
        ]
    return "\n\n".join(parts)


def _of_findings(findings: Findings, top: int) -> Iterator[str]:
    if scores := findings.scores:
        yield visible(f"{findings.name}: {headline(scores)}{scores.caveat}")
    if suspects := findings.suspects:
        yield _title("Labels to check, the most suspect first", suspects, top)
        yield from map(_suspect, suspects[:top])
    if conflicts := findings.conflicts:
        what = (
            "Phrases that are not tagged alike"
            if findings.has_spans
            else "Texts with different labels"
        )
        rows = [[_cut(x.text, 50), _tally(x.occurrences)] for x in conflicts[:top]]
        yield _title(what, conflicts, top)
        yield Table(["Text", "Labels"], rows, "<<").to_text()
    if confusions := findings.confusions:
        rows = [
            [str(len(x.examples)), NAMES_OF_KINDS[x.kind], x.gold, x.answer, _where(x.examples[0])]
            for x in confusions[:top]
        ]
        yield _title("Mistakes by kind", confusions, top)
        yield Table(["Times", "Kind", "Gold", "Answer", "For example"], rows, "><<<<").to_text()


def _title(what: str, items: Sequence[object], top: int) -> str:
    return f"{what}: {f'{top} of ' * (len(items) > top)}{len(items):,}."


def _suspect(case: Case) -> str:
    answer, found = _named(case.answer), case.answer_span
    if found and (text := case.document.text[found.start : found.end]) != case.text:
        answer += f' "{_cut(text, SHOWN_CHARACTERS)}"'
    lines = [
        f'{_where(case)}: "{_cut(case.text, SHOWN_CHARACTERS)}"',
        f"  gold: {_named(case.gold)}; model: {answer}; suspicion {case.suspicion:.3f}",
        *(f"  {reasons}" for reasons in [in_short(case.explain())] if reasons),
    ]
    return "\n".join(map(visible, lines))


def _where(each: Case | Occurrence) -> str:
    """The file and line, with the id unless that only repeats them."""
    document = each.document
    place = document.file if each.line is None else f"{document.file}:{each.line}"
    is_named = document.id not in (document.file, place)
    place += f", row {document.origin.row}" if document.origin.row else ""
    if not is_named:
        return place
    return f"{document.id} ({place})" if place else document.id


def _tally(occurrences: Sequence[Occurrence]) -> str:
    sizes = Counter(each.labels for each in occurrences)
    counts = ", ".join(f"{_named(labels)}: {n:,}" for labels, n in sizes.items())
    return f"{counts}; the first at {_where(occurrences[0])}"


def _guessed(guesses: Sequence[Case]) -> str:
    return ", ".join(f"{x.label} {x.text}" if x.span else _named(x.answer) for x in guesses)


def _named(labels: Sequence[str]) -> str:
    return "|".join(labels) or "(none)"


def _cut(text: str, width: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= width else text[: width - 3] + "..."
