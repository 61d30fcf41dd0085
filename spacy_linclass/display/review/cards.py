"""The items of a review's page: a case, a confusion, a conflict, a whole text, a text to label."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from spacy_linclass.display.groups import main_reasons
from spacy_linclass.display.html import macro
from spacy_linclass.display.marked_text import Highlight
from spacy_linclass.display.review.choices import Choices
from spacy_linclass.display.review.mistakes import (
    LONGEST_EXCERPT,
    NAMES_OF_KINDS,
    excerpt,
    excerpt_edges,
    highlights_of,
    stretch,
    what_went_wrong,
)
from spacy_linclass.display.review.panels import Panels
from spacy_linclass.evaluation.matching import Kind
from spacy_linclass.reviewing.findings import (
    Candidate,
    Case,
    Conflict,
    Confusion,
    Document,
    Findings,
    Occurrence,
)
from spacy_linclass.reviewing.result import Review

LONGEST_TEXT, MOST_MARKS, MOST_OCCURRENCES, MAIN_REASONS = 10_000, 300, 4, 3
BYTES_OF_WHOLE_TEXTS = 700_000
CONFLICT = "conflict"


class Cards:
    """Renders items, and keeps the labels and the kinds that the page can be filtered by."""

    def __init__(self, review: Review) -> None:
        self.panels, self.choices = Panels(), Choices(bool(review.findings[1:]))
        self.whole_texts: dict[str, int] = {}
        """Those that a card shows in part, each with its number."""
        self._sheet, self._room = review.sheet, BYTES_OF_WHOLE_TEXTS
        self.labels: dict[str, int] = {}
        self.kinds: set[str] = set()

    def case(
        self, case: Case, findings: Findings | None = None, has_reasons: bool = True
    ) -> Markup:
        """With its `findings`, it can be settled."""
        reasons = self.panels.id_of(case) if has_reasons else ""
        return macro("cards", "case")(
            case,
            self.keys_of([case]),
            NAMES_OF_KINDS[case.kind],
            self._excerpt(case.document.text, highlights_of(case, reasons)),
            what_went_wrong(case),
            has_reasons and self._main_reasons(case),
            reasons,
            [self.choices.of_suspect(case, findings)] if findings else [],
        )

    def confusion(self, confusion: Confusion, n_examples: int) -> Markup:
        shown = confusion.examples[:n_examples]
        examples = list(map(self.case, shown))
        return macro("cards", "confusion")(confusion, self.keys_of(shown), examples)

    def conflict(self, conflict: Conflict) -> Markup:
        counts = Counter(each.labels for each in conflict.occurrences)
        seen: Counter[tuple[str, ...]] = Counter()
        shown: list[tuple[Occurrence, Markup]] = []
        for each in conflict.occurrences:
            seen[each.labels] += 1
            if seen[each.labels] <= MOST_OCCURRENCES and len(shown) < 3 * MOST_OCCURRENCES:
                shown.append((each, _occurrence(each)))
        keys = self._keys((label, CONFLICT) for each, _ in shown for label in each.labels)
        text = "" if conflict.occurrences[0].span else self._excerpt(conflict.text)
        return macro("cards", "conflict")(conflict, keys, list(counts.items()), text, shown)

    def text(self, document: Document, cases: Sequence[Case]) -> Markup:
        text, inside = self._beginning(document, cases, LONGEST_TEXT)
        whole = {(case.gold, case.answer): case for case in cases if not case.span}.values()
        faults = Counter(
            NAMES_OF_KINDS[case.kind] for case in inside if case.kind is not Kind.RIGHT
        )
        keys = self.keys_of([*inside, *whole])
        return macro("cards", "text")(document, keys, text, list(whole), faults)

    def candidate(self, candidate: Candidate) -> Markup:
        guesses = candidate.guesses
        text, inside = self._beginning(candidate.document, guesses, LONGEST_EXCERPT)
        whole = {case: self.panels.id_of(case) for case in guesses if not case.span}
        choices = list(self.choices.of_candidate(candidate, self._sheet)) if self._sheet else []
        keys = self.keys_of([*inside, *whole])
        return macro("cards", "candidate")(candidate, keys, text, whole, choices)

    def _beginning(
        self, document: Document, cases: Sequence[Case], length: int
    ) -> tuple[Markup, list[Case]]:
        """A text's first characters, and the cases that are marked in them."""
        starts = sorted(case.span.start for case in cases if case.span)
        whole = document.text.rstrip()
        end = min([length, len(whole), *starts[MOST_MARKS:]])
        inside = [case for case in cases if case.span and case.span.start < end]
        marks = [mark for case in inside for mark in highlights_of(case, self.panels.id_of(case))]
        return stretch(whole, marks, 0, end) + self._rest(document.text, 0, end), inside

    def _excerpt(self, text: str, marks: Sequence[Highlight] = ()) -> Markup:
        start, end = excerpt_edges(text, marks)
        return stretch(text, marks, start, end) + self._rest(text, start, end)

    def _rest(self, text: str, start: int, end: int) -> Markup:
        """The way to all of a text of which only that stretch is shown, while there is room."""
        if not (n_cut := len(text[:start].lstrip()) + len(text[end:].rstrip())):
            return Markup()
        size = len(htmlsafe_json_dumps(text, ensure_ascii=False).encode())
        if text not in self.whole_texts and size <= min(self._room, BYTES_OF_WHOLE_TEXTS // 4):
            self.whole_texts[text], self._room = len(self.whole_texts), self._room - size
        return macro("cards", "rest")(self.whole_texts.get(text), n_cut)

    def _main_reasons(self, case: Case) -> tuple[str, list[str]] | None:
        """The side that won, and the words or the features that speak most for it."""
        if not (why := self.panels.explanation(case)):
            return None
        main = main_reasons(why)
        return (why.sides[why.lead < 0], main[:MAIN_REASONS]) if main else None

    def keys_of(self, cases: Iterable[Case]) -> str:
        # A multi-label case is about one of its labels.
        is_about_one = (Kind.MISS, Kind.FALSE_ALARM)
        return self._keys(
            (label, NAMES_OF_KINDS[case.kind])
            for case in cases
            for label in ([case.label] if case.kind in is_about_one else case.gold + case.answer)
        )

    def _keys(self, pairs: Iterable[tuple[str, str]]) -> str:
        """For the filter: each label's number, with the kind of its case."""
        keys = []
        for label, kind in dict.fromkeys(pairs):
            self.kinds.add(kind)
            keys.append(f"{self.labels.setdefault(label, len(self.labels))}:{kind}")
        return ",".join(keys)


def _occurrence(occurrence: Occurrence) -> Markup:
    """A phrase in its line. A whole text is the same everywhere, and is shown once."""
    if not (span := occurrence.span):
        return Markup()
    labels = occurrence.labels
    marks = [Highlight(replace(span, label=label)) for label in labels]
    untagged = Highlight(span, "not tagged", "plain")
    return excerpt(occurrence.document.text, marks or [untagged])
