"""The items of a review's page: a case, a confusion, a conflict, a whole text, a text to label."""

from collections import Counter
from collections.abc import Iterable, Sequence

from markupsafe import Markup

from spacy_linclass.display.html import macro
from spacy_linclass.display.mistakes import excerpt, marks_of, stretch, what_went_wrong
from spacy_linclass.display.panels import Panels
from spacy_linclass.display.review import (
    Candidate,
    Case,
    Conflict,
    Confusion,
    Document,
    Kind,
    Occurrence,
)
from spacy_linclass.display.tagged_doc import Mark

LONGEST_TEXT, MOST_MARKS, MOST_OCCURRENCES, MAIN_REASONS = 10_000, 300, 4, 3
CONFLICT = "conflict"


class Cards:
    """Renders items, and keeps the labels and the kinds that the page can be filtered by."""

    def __init__(self) -> None:
        self.panels = Panels()
        self.labels: dict[str, int] = {}
        self.kinds: set[str] = set()

    def case(self, case: Case) -> Markup:
        reasons = self.panels.id_of(case)
        text = excerpt(case.document.text, marks_of(case, reasons))
        fault, keys = what_went_wrong(case), self._keys_of([case])
        return macro("cards", "case")(case, keys, text, fault, self._main_reasons(case), reasons)

    def confusion(self, confusion: Confusion, n_examples: int) -> Markup:
        shown = confusion.examples[:n_examples]
        examples = list(map(self.case, shown))
        return macro("cards", "confusion")(confusion, self._keys_of(shown), examples)

    def conflict(self, conflict: Conflict) -> Markup:
        counts = Counter(each.labels for each in conflict.occurrences)
        seen: Counter[tuple[str, ...]] = Counter()
        shown: list[tuple[Occurrence, Markup]] = []
        for each in conflict.occurrences:
            seen[each.labels] += 1
            if seen[each.labels] <= MOST_OCCURRENCES and len(shown) < 3 * MOST_OCCURRENCES:
                shown.append((each, _occurrence(each)))
        keys = self._keys((label, CONFLICT) for each, _ in shown for label in each.labels)
        text = "" if conflict.occurrences[0].span else excerpt(conflict.text)
        return macro("cards", "conflict")(conflict, keys, list(counts.items()), text, shown)

    def text(self, document: Document, cases: Sequence[Case]) -> Markup:
        spans = sorted((case.span, number) for number, case in enumerate(cases) if case.span)
        end = min([LONGEST_TEXT, *(span.start for span, _ in spans[MOST_MARKS:])])
        inside = [cases[number] for span, number in spans if span.start < end]
        whole = [case for case in cases if not case.span]
        text = stretch(document.text, self._marks(inside), 0, min(end, len(document.text.rstrip())))
        faults = Counter(case.kind.value for case in inside if case.kind is not Kind.RIGHT)
        n_cut = max(len(document.text) - end, 0)
        return macro("cards", "text")(document, self._keys_of(inside), text, whole, faults, n_cut)

    def candidate(self, candidate: Candidate) -> Markup:
        spans = [case for case in candidate.guesses if case.span][:MOST_OCCURRENCES]
        whole = [(case, self.panels.id_of(case)) for case in candidate.guesses if not case.span]
        text = excerpt(candidate.document.text, self._marks(spans))
        keys = self._keys_of([*spans, *(case for case, _ in whole)])
        return macro("cards", "candidate")(candidate, keys, text, whole)

    def _marks(self, cases: Iterable[Case]) -> list[Mark]:
        return [mark for case in cases for mark in marks_of(case, self.panels.id_of(case))]

    def _main_reasons(self, case: Case) -> tuple[str, list[str]] | None:
        """The side that won, and the strongest of its features that read the text."""
        if not (why := self.panels.explanation(case)):
            return None
        ranked = why.contributions if why.lead >= 0 else why.contributions[::-1]
        main = [each.description for each in ranked if each.words and each.amount * why.lead > 0]
        return (why.sides[why.lead < 0], main[:MAIN_REASONS]) if main else None

    def _keys_of(self, cases: Iterable[Case]) -> str:
        # Of several labels, a verdict is about one.
        is_about_one = (Kind.MISS, Kind.FALSE_ALARM)
        return self._keys(
            (label, case.kind.value)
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
    marks = [Mark(span.start, span.end, label) for label in labels]
    untagged = Mark(span.start, span.end, "", "not tagged", "plain")
    return excerpt(occurrence.document.text, marks or [untagged])
