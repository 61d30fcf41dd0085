"""The sentence under each plot, which says what to conclude from it."""

import math
from collections import Counter
from collections.abc import Sequence

from spacy_linclass.evaluation.confidences import Cutoff, ReliabilityBin, lowest_reaching
from spacy_linclass.evaluation.cross_validation import CurvePoint
from spacy_linclass.evaluation.scores import NOTHING
from spacy_linclass.messages import counted, shortened

FEW = 30
"""Fewer answers than this settle nothing."""
PRECISIONS = (0.8, 0.9, 0.95, 0.99)
TOLERANCE = 0.05
"""A confidence that is this close to the share of right answers can be taken as it is."""
LEAST_GAIN = 0.01


def about_confusions(confusion: Counter[tuple[str, str]]) -> str:
    mistakes = Counter({pair: n for pair, n in confusion.items() if pair[0] != pair[1] and n})
    if not mistakes:
        return "Every answer agrees with the gold, so nothing is confused."
    [((gold, answer), n)] = mistakes.most_common(1)
    if n == 1:
        return "No confusion occurs twice, so no pair of labels stands out."
    if answer == NOTHING:
        fault, advice = f"{shortened(gold)} is not found", "More examples of it should help most."
    elif gold == NOTHING:
        fault = f"{shortened(answer)} is found where the gold has none"
        advice = "See whether the gold leaves some out."
    else:
        fault = f"{shortened(gold)} is taken for {shortened(answer)}"
        advice = "See whether the gold keeps these two apart."
    return (
        f"Most often {fault}: {n:,} of the {mistakes.total():,} counts off the diagonal. {advice}"
    )


def about_thresholds(cutoffs: Sequence[Cutoff], n_answers: int) -> str:
    base = cutoffs[-1].precision
    opening = f"As it stands, {base:.1%} of the {counted(n_answers, 'answer')} are right."
    if n_answers < FEW:
        return f"{opening} They are too few to choose a threshold by."
    if not (targets := [target for target in PRECISIONS if target > base + LEAST_GAIN]):
        return f"{opening} A threshold has little to add."
    return f"{opening} {_advice(targets[0], cutoffs, n_answers)}"


def by_precision(cutoffs: Sequence[Cutoff], n_answers: int) -> dict[str, str]:
    if n_answers < FEW:
        return {}
    return {f"{x:g}": _advice(x / 100, cutoffs, n_answers) for x in (*range(50, 100), 99.5, 99.9)}


def _advice(precision: float, cutoffs: Sequence[Cutoff], n_answers: int) -> str:
    wanted = f"{100 * precision:.3g}%"
    if not (best := lowest_reaching(precision, cutoffs, n_answers)):
        return f"No threshold gives {wanted}, so improve the model first."
    if best is cutoffs[-1]:
        return f"For {wanted}, no threshold is needed."
    threshold = math.floor(1000 * best.threshold) / 1000
    return (
        f"For {wanted}, decline below {threshold}, which keeps {best.answered:.0%} of the answers."
    )


def about_reliability(bins: Sequence[ReliabilityBin]) -> str:
    n = sum(each.n_answers for each in bins)
    confidence = sum(each.n_answers * each.confidence for each in bins) / n
    right = sum(each.n_answers * each.share_right for each in bins) / n
    opening = f"The mean confidence is {confidence:.0%}, and {right:.0%} of the answers are right."
    if n < FEW:
        return f"{opening} They are too few to tell how far to trust it."
    if abs(confidence - right) > max(TOLERANCE, 2 * _standard_error(confidence, n)):
        if confidence > right:
            return (
                f"{opening} The model is too sure of itself, so choose a threshold by its results."
            )
        return f"{opening} The model is right more often than it says."
    gaps = [(abs(each.confidence - each.share_right), each) for each in bins]
    gap, worst = max(
        gaps, key=lambda x: x[0] - 3 * _standard_error(x[1].confidence, x[1].n_answers)
    )
    if gap > TOLERANCE + 3 * _standard_error(worst.confidence, worst.n_answers):
        return (
            f"{opening} But near {worst.confidence:.0%}, {worst.share_right:.0%} are right, "
            "so do not read a confidence there as a chance."
        )
    return f"{opening} You can read a confidence as the chance of being right."


def about_learning(curve: Sequence[CurvePoint], measure: str, margin: float) -> str:
    """A difference within the `margin` may be chance."""
    *earlier, last = curve
    half = min(earlier, key=lambda point: abs(point.n_docs - last.n_docs / 2))
    gain = last.score - half.score
    opening = (
        f"From {half.n_docs:,} to {last.n_docs:,} documents, the {measure} goes from "
        f"{half.score:.1%} to {last.score:.1%}."
    )
    if last.n_docs < FEW:
        return f"{opening} With so few the curve is mostly chance, and more labels will help."
    if gain >= max(LEAST_GAIN, margin):
        return f"{opening} It is still rising, so more labels should help."
    if gain + margin > 3 * LEAST_GAIN:
        return (
            f"{opening} Chance alone moves it by some {100 * margin:.0f} points, so this does not "
            "tell whether more labels would help."
        )
    return f"{opening} It has levelled off, so mend labels or add features before labelling more."


def _standard_error(share: float, n: int) -> float:
    return math.sqrt(max(share * (1 - share), 1 / n) / n)
