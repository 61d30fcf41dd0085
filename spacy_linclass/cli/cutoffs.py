"""What --precision prints."""

import math
from collections.abc import Mapping

from spacy_linclass.cli.messages import say_ignored
from spacy_linclass.display.cutoffs import Cutoff
from spacy_linclass.display.scores import Scores


def cutoffs_for(precision: float | None, results: Mapping[str, Scores]) -> dict[str, Cutoff | None]:
    if precision is None:
        return {}
    found = {name: each.cutoff_for(precision) for name, each in results.items() if each.confidences}
    if not found:
        say_ignored("--precision", "it needs held-out data, and a categorizer that picks one label")
    return found


def described(name: str, cutoff: Cutoff | None, precision: float | None) -> str:
    if cutoff is None:
        return f"{name}: on this data, no threshold reaches {precision} with a mistake to spare."
    threshold = math.floor(cutoff.threshold * 1e6) / 1e6
    return (
        f"{name}: `linclass predict --threshold {threshold}` answers {cutoff.answered:.1%} of "
        f"these texts, and {cutoff.precision:.1%} of its answers are right."
    )
