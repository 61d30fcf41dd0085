"""The head of each list of a review, as tables for a notebook."""

from typing import Any

from spacy_linclass.display.scores import headline
from spacy_linclass.display.tables import Table, report_html
from spacy_linclass.messages import shortened
from spacy_linclass.reviewing.result import Review

TOP = 10


def review_tables(review: Review) -> str:
    parts: list[Table | str] = [review.method, *review.notes]
    for each in review.findings:
        parts += (
            [f"{each.name}: {headline(each.scores)}{each.scores.caveat}"] if each.scores else []
        )
        suspects = [
            [x.document.id, x.text, x.gold, x.answer, x.suspicion] for x in each.suspects[:TOP]
        ]
        header = ["Id", "Text", "Gold", "Answer", "Suspicion"]
        parts += _listed("Labels to check", len(each.suspects), header, suspects)
        conflicts = [
            [
                x.text,
                tuple(dict.fromkeys("|".join(y.labels) or "(none)" for y in x.occurrences)),
                len(x.occurrences),
            ]
            for x in each.conflicts[:TOP]
        ]
        parts += _listed("Conflicts", len(each.conflicts), ["Text", "Labels", "Places"], conflicts)
    texts = [
        [x.document.id, x.document.text, tuple(y.label for y in x.guesses), x.confidence]
        for x in review.to_label[:TOP]
    ]
    header = ["Id", "Text", "Guess", "Confidence"]
    return report_html(parts + _listed("To label next", len(review.to_label), header, texts))


def _listed(title: str, total: int, header: list[str], rows: list[list[Any]]) -> list[Table | str]:
    table = Table(header, [list(map(_cell, row)) for row in rows], "<" * len(header[1:]) + ">")
    return [f"{title}: {len(rows)} of {total:,}. `to_records` gives them all.", table] * bool(rows)


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return shortened(", ".join(value) if isinstance(value, tuple) else str(value), 120)
