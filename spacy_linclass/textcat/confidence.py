"""How far to trust the best label of a text that may have none of the labels.

    evidence   = lead · √(the known features' share of the row's sum of idf²)
    confidence = probability · min(1, evidence / usual evidence)⁴

Probabilities only compare the labels with each other, and a row is scaled by the features that the
model knows: "How old is" alone would decide about "How old is the moon?". So for the lead, the
unknown features count in the row's length too.
"""

import numpy as np

from spacy_linclass.linear.arrays import Doubles, Flags, Floats
from spacy_linclass.linear.rows import Rows

DISCOUNTED_SHARE = 0.1
"""All but this share of held-out texts have the usual evidence, and keep their probability."""

STEEPNESS = 4


def evidence(leads: Doubles, known_shares: Doubles) -> Doubles:
    return np.asarray(leads * np.sqrt(known_shares))


def known_shares(rows: Rows, is_known: Flags, idf: Floats) -> Doubles:
    """Each row starts with the bias, which does not count. `is_known` is for each entry."""
    squares = np.square(idf.take(rows.features, mode="clip"), dtype=np.float64) * (
        rows.features > 0
    )
    known, whole = (np.add.reduceat(x, rows.starts[:-1]) for x in (squares * is_known, squares))
    return np.asarray(known / np.where(whole > 0, whole, 1))


def usual_evidence(held_out: Doubles) -> float:
    return float(np.quantile(held_out, DISCOUNTED_SHARE))


def confidences(probabilities: Doubles, evidence: Doubles, usual: float) -> Doubles:
    """Where the usual evidence was not measured, it is 0, and any evidence at all is enough."""
    enough = np.minimum(evidence / usual, 1) ** STEEPNESS if usual else evidence > 0
    return np.asarray(probabilities.max(axis=1) * enough)
