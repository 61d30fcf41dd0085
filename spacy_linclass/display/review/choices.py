"""What the page's script needs to let a reader settle a case, and to write that as a row."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from spacy_linclass.corrections.sheet import key_of
from spacy_linclass.data.mention import Mention
from spacy_linclass.evaluation.matching import Kind
from spacy_linclass.formats.spreadsheet import KEY, data_column
from spacy_linclass.reviewing.findings import Candidate, Case, Document, Findings
from spacy_linclass.reviewing.label_sheet import LabelSheet

LONGEST_TO_LABEL = 20_000
"""A longer text is not on the page, so its entities cannot be marked there."""
TEXT_IN_SHEET = 300
"""Of a text that the data has, the sheet holds so much for its reader. The key finds it."""

Choice = dict[str, Any]


class Choices:
    """Makes them, and keeps each list of labels once."""

    def __init__(self, has_components: bool) -> None:
        self.label_lists: dict[tuple[str, ...], int] = {}
        self._has_components = has_components

    def of_suspect(self, case: Case, findings: Findings) -> Choice:
        cells = _place(case.document, case.span) | {"text": case.text[:TEXT_IN_SHEET]}
        cells |= {"component": findings.name} if self._has_components else {}
        result = {"cells": cells, "labels": self._number(findings.labels)}
        if not (case.span and (passage := case.passage)):
            return result | {
                "gold": case.gold,
                "answer": case.answer,
                "several": findings.is_multilabel,
            }
        cells |= {"start": case.span.start, "end": case.span.end}
        gold = passage._replace(mentions=[case.gold_span] if case.gold_span else [])
        return result | {
            "passage": case.document.text[passage.start : passage.end],
            "gold": _triples(gold.shifted()),
            "answer": _triples(passage.shifted()),
        }

    def of_candidate(self, candidate: Candidate, sheet: LabelSheet) -> Iterator[Choice]:
        """One for each categorizer, and one for all the entities."""
        text, cells = candidate.document.text, _place(candidate.document, None)
        is_short = len(text) <= LONGEST_TO_LABEL
        cells["text"] = text if is_short else text[:TEXT_IN_SHEET]
        cells |= {data_column(name): x for name, x in sheet.features(candidate).items()}
        cells["kind"] = Kind.UNLABELLED.value
        for guess, (labels, is_exclusive) in zip(candidate.guesses, sheet.choices, strict=False):
            yield {
                "cells": cells,
                "labels": self._number(labels),
                "answer": guess.answer,
                "several": not is_exclusive,
            }
        if sheet.fields and is_short:
            answer = _triples(guess.span for guess in candidate.guesses if guess.span)
            yield {
                "cells": cells,
                "labels": self._number(sheet.fields),
                "answer": answer,
                "whole": True,
            }

    def _number(self, labels: Sequence[str]) -> int:
        return self.label_lists.setdefault(tuple(labels), len(self.label_lists))


def _place(document: Document, span: Mention | None) -> dict[str, Any]:
    return {"id": document.id, "line": document.line_of(span), KEY: key_of(document.text)}


def _triples(mentions: Iterable[Mention]) -> list[tuple[int, int, str]]:
    return [(*each.edges, each.label) for each in mentions]
