"""Why a document got, or did not get, a label."""

from collections.abc import Mapping, Sequence

import numpy as np
from spacy.tokens import Doc

from spacy_linclass.display.explanation import Contribution, Explanation
from spacy_linclass.linear.arrays import Doubles
from spacy_linclass.linear.rows import Rows
from spacy_linclass.linear.weights import Weights


def explain_category(
    doc: Doc,
    row: Rows,
    scores: Doubles,
    words: Mapping[int, Sequence[int]],
    weights: Weights,
    labels: Sequence[str],
    column: int | None,
    *,
    is_exclusive: bool,
) -> Explanation:
    """`words` holds the tokens behind each feature. An independent label's runner-up scores 0."""
    column = int(scores.argmax()) if column is None else column
    difference = np.zeros(len(labels))
    difference[column] = 1
    runner_up = f"not {labels[column]}"
    if is_exclusive:
        if len(labels) == 1:
            return Explanation(doc, None, labels[column], None, 0.0)
        second = int(np.where(difference, -np.inf, scores).argmax())
        difference[second], runner_up = -1, labels[second]
    assert row.values is not None
    amounts = row.values * (weights.row(row.features) @ difference)
    contributions = [
        Contribution(weights.features.names[feature], amount, words=tuple(words.get(feature, ())))
        for feature, amount in zip(row.features.tolist(), amounts.tolist(), strict=True)
        if amount
    ]
    lead = float(scores @ difference)
    return Explanation(doc, None, labels[column], runner_up, lead, contributions)
