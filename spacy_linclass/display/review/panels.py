"""The reasons that a review's page opens on demand, within a limit of size."""

from markupsafe import Markup

from spacy_linclass.data.explanation import Explanation
from spacy_linclass.display.explanations import explanation_html
from spacy_linclass.display.html import render
from spacy_linclass.display.review.mistakes import NAMES_OF_KINDS, what_went_wrong
from spacy_linclass.reviewing.findings import Case

MOST_PANELS = 900
MOST_CHARACTERS = 5_000_000
"""Of all the texts that are explained, since each explanation reads its whole text again."""

BYTES_OF_FRAME, BYTES_OF_FEATURE = 3200, 20
"""About what a panel takes without its features, and what each of those adds when packed."""
FEWEST_FEATURES, MOST_FEATURES, HEADLINES, MOST_WORDS = 8, 400, 4, 120


class Panels:
    """The cases that the page shows, in the order in which they get their reasons."""

    def __init__(self) -> None:
        self._ids: dict[Case, str] = {}
        self._explanations: dict[Case, Explanation | None] = {}
        self._n_characters = 0

    @property
    def is_full(self) -> bool:
        return len(self._ids) >= MOST_PANELS

    def id_of(self, case: Case) -> str:
        return self._ids.setdefault(case, f"r{len(self._ids)}")

    def explanation(self, case: Case) -> Explanation | None:
        if case not in self._explanations and self._n_characters < MOST_CHARACTERS:
            self._n_characters += len(case.document.text)
            self._explanations[case] = case.explain()
        return self._explanations.get(case)

    def html(self, n_bytes: int) -> tuple[Markup, int]:
        """A template for each case, and the number of cases whose reasons found no room."""
        cases, panels = list(self._ids)[:MOST_PANELS], []
        for n_done, case in enumerate(cases):
            why = self.explanation(case)
            if case not in self._explanations:
                continue
            share = n_bytes // (len(cases) - n_done)
            n_features = (share - BYTES_OF_FRAME) // BYTES_OF_FEATURE
            n_features = min(max(n_features, FEWEST_FEATURES), MOST_FEATURES)
            panel = self._panel(case, why, n_features, is_packed=False)
            if len(panel.encode()) > share:
                panel = self._panel(case, why, n_features, is_packed=True)
            if (n_bytes := n_bytes - len(panel.encode())) < 0:
                break
            panels.append(panel)
        return Markup().join(panels), len(self._ids) - len(panels)

    def _panel(
        self, case: Case, why: Explanation | None, n_features: int, *, is_packed: bool
    ) -> Markup:
        html = why and explanation_html(why, HEADLINES, n_features, MOST_WORDS, is_packed=is_packed)
        return render(
            "panel",
            id=self._ids[case],
            case=case,
            kind=NAMES_OF_KINDS[case.kind],
            fault=what_went_wrong(case),
            explanation=html,
        )
