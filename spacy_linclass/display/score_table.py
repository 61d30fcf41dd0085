"""The scores of a review's page, with each label's mistakes by kind."""

from collections import Counter
from typing import NamedTuple

from spacy_linclass.display.review import Findings, Kind

MOST_LABELS = 200
FAULTS = (Kind.MISS, Kind.FALSE_ALARM, Kind.WRONG_EDGES, Kind.WRONG_TYPE, Kind.WRONG_LABEL)


class ScoreRow(NamedTuple):
    """One label's figures, or those of all."""

    label: str
    n_gold: int
    shares: dict[str, float]
    faults: list[int]


class ScoreTable(NamedTuple):
    """A row for each label, the lowest F1 first, with a column for each kind of mistake."""

    kinds: list[str]
    rows: list[ScoreRow]
    total: ScoreRow
    n_labels: int


def score_table(findings: Findings) -> ScoreTable:
    scores = findings.scores
    assert scores
    counts = Counter((case.label, case.kind) for case in findings.cases)
    totals = Counter(case.kind for case in findings.cases)
    kinds = [kind for kind in FAULTS if totals[kind]]
    met = {label for pair in scores.confusion for label in pair}
    rows = [
        ScoreRow(label, int(row["gold"]), row, [counts[label, kind] for kind in kinds])
        for label, row in scores.to_dict()["per_label"].items()
        if label in met
    ]
    rows.sort(key=lambda row: (row.shares["f"], row.label))
    total = ScoreRow(
        "", sum(row.n_gold for row in rows), scores.overall, [totals[x] for x in kinds]
    )
    return ScoreTable([kind.value for kind in kinds], rows[:MOST_LABELS], total, len(rows))
