"""The data of the plots."""

from collections.abc import Sequence
from statistics import fmean

from spacy.language import Language

from spacy_linclass.display.review import CurvePoint, ReliabilityBin
from spacy_linclass.recipes.review.models import ModelRun, scores_of, train_and_run
from spacy_linclass.recipes.training import Split, hold_out

N_BINS = 10
SHARES = (1 / 8, 1 / 4, 1 / 2)
ENOUGH_TO_SCORE = 1000
"""The learning curve uses only as many folds as hold so many documents."""


def reliability(answers: Sequence[tuple[float, bool]]) -> list[ReliabilityBin]:
    """From each answer's confidence and whether it was right, in bins of equal width."""
    bins: list[list[tuple[float, bool]]] = [[] for _ in range(N_BINS)]
    for answer in answers:
        bins[min(int(answer[0] * N_BINS), N_BINS - 1)].append(answer)
    return [
        ReliabilityBin(fmean(x for x, _ in own), fmean(x for _, x in own), len(own))
        for own in filter(None, bins)
    ]


def learning_curves(
    nlp: Language,
    splits: Sequence[Split],
    runs: Sequence[ModelRun],
    names: Sequence[str],
    seed: int,
) -> dict[str, list[CurvePoint]]:
    """By the name of the scores. `runs` are those of training on all of each split."""
    splits = splits[: 1 + ENOUGH_TO_SCORE // len(splits[0][1])]
    by_size = {_mean_size(splits): scores_of(runs[: len(splits)], nlp)}
    for share in SHARES:
        parts = [(hold_out(rest, 1 - share, seed)[0], fold) for rest, fold in splits]
        if _mean_size(parts) not in by_size:
            fewer = (train_and_run(nlp, part, names, seed) for part in parts)
            by_size[_mean_size(parts)] = scores_of(fewer, nlp)
    curves: dict[str, list[CurvePoint]] = {}
    for size in sorted(by_size):
        for name, scores in by_size[size].items():
            curves.setdefault(name, []).append(CurvePoint(size, scores.overall["f"]))
    return curves


def _mean_size(splits: Sequence[Split]) -> int:
    return round(fmean(len(rest) for rest, _ in splits))
