"""The reasons that a review's page opens on demand, within a limit of size."""

import base64
import json
import re
import zlib

from markupsafe import Markup

from spacy_linclass.display.explanation import Explanation, explanation_html
from spacy_linclass.display.html import render
from spacy_linclass.display.mistakes import what_went_wrong
from spacy_linclass.display.review import Case

MOST_PANELS = 900
MOST_CHARACTERS = 5_000_000
"""Of all the texts that are explained, since each explanation reads its whole text again."""

BYTES_OF_FRAME, BYTES_OF_FEATURE = 3200, 20
"""About what a panel takes without its features, and what each of those adds when packed."""
FEWEST_FEATURES, MOST_FEATURES, HEADLINES, MOST_WORDS = 8, 400, 4, 120
TABLE = re.compile("<table>.*?</table>", re.DOTALL)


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
            panel = render(
                "panel",
                id=self._ids[case],
                case=case,
                fault=what_went_wrong(case),
                explanation=why and explanation_html(why, HEADLINES, n_features, MOST_WORDS),
            )
            panel = panel if len(panel.encode()) <= share else _packed(panel)
            if (n_bytes := n_bytes - len(panel.encode())) < 0:
                break
            panels.append(panel)
        return Markup().join(panels), len(self._ids) - len(panels)


def _packed(panel: Markup) -> Markup:
    """With its tables of features deflated, to a fifth. The page's script puts them back."""
    tables = json.dumps(TABLE.findall(panel), ensure_ascii=False).encode()
    packed = base64.b64encode(zlib.compress(tables)).decode()
    frame = TABLE.sub("<table></table>", str(panel))
    return Markup(frame.replace("<section>", f'<section data-tables="{packed}">', 1))
