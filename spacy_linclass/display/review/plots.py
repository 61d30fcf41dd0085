"""The four plots of a review, as inline SVG."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from markupsafe import Markup

from spacy_linclass.display.html import render
from spacy_linclass.display.review import conclusions
from spacy_linclass.display.scores import nothing_last, shown_label
from spacy_linclass.evaluation.cross_validation import ENOUGH_TO_SCORE
from spacy_linclass.evaluation.scores import NOTHING, Scores
from spacy_linclass.reviewing.findings import Findings

WIDEST_MATRIX, MOST_POINTS = 10, 100
SHARES = [(n / 4, f"{25 * n}%") for n in range(5)]


class Plot(NamedTuple):
    """A plot and what to conclude from it. Where there is nothing to draw, that says why."""

    title: str
    svg: Markup
    conclusion: str
    answers: Mapping[str, str] = MappingProxyType({})
    """For each precision that a reader may ask for, in percent."""


class Axis(NamedTuple):
    """An axis, whose ticks run from its lowest value to its highest."""

    title: str
    ticks: Sequence[tuple[float, str]]

    def place(self, value: float) -> float:
        """From 0 to 1."""
        return (value - self.ticks[0][0]) / (self.ticks[-1][0] - self.ticks[0][0])


class Line(NamedTuple):
    """Points in the units of the axes."""

    name: str
    points: Sequence[tuple[float, float]]
    radii: Sequence[float] = ()
    is_dashed: bool = False


def plots_of(findings: Findings) -> list[Plot]:
    assert findings.scores
    return [
        _matrix(findings.scores, findings.has_spans),
        _thresholds(findings),
        _reliability(findings),
        _learning_curve(findings, findings.scores),
    ]


def _matrix(scores: Scores, has_spans: bool) -> Plot:
    """The confusion matrix. Of many labels, it shows those of the commonest confusions."""
    confusion = scores.confusion
    ranked = sorted(confusion, key=lambda pair: (pair[0] == pair[1], -confusion[pair], pair))
    every = list(dict.fromkeys(label for pair in ranked for label in pair))
    labels = sorted(every[:WIDEST_MATRIX], key=nothing_last)
    sizes: Counter[str] = Counter()
    for (gold, _), n in confusion.items():
        sizes[gold] += n
    cells = [[(confusion[a, b], confusion[a, b] / (sizes[a] or 1)) for b in labels] for a in labels]
    conclusion = conclusions.about_confusions(confusion)
    if has_spans:
        conclusion += " A wrong edge counts twice, under (none) on each side."
    if every[WIDEST_MATRIX:]:
        n_shown, n_all = (len(set(each) - {NOTHING}) for each in (labels, every))
        conclusion += f" Shown are the {n_shown} most confused of {n_all:,} labels."
    names = list(map(shown_label, labels))
    svg = render("matrix", names=names, cells=cells) if labels else Markup()
    return Plot("Confusion matrix", svg, conclusion)


def _thresholds(findings: Findings) -> Plot:
    title, cutoffs = "Precision and share answered", findings.cutoffs
    if not cutoffs:
        return Plot(title, Markup(), "There is no answer with a confidence to set a threshold on.")
    # One point for each step of 1 / MOST_POINTS: its lowest threshold.
    shown = list({int(MOST_POINTS * each.threshold): each for each in cutoffs}.values())
    lines = [
        Line("Precision", [*((x.threshold, x.precision) for x in shown), (0, shown[-1].precision)]),
        Line("Share answered", [*((x.threshold, x.answered) for x in shown), (0, 1)], (), True),
    ]
    x = Axis("Threshold on the confidence", [(share, f"{share:g}") for share, _ in SHARES])
    n_answers = sum(each.n_answers for each in findings.reliability)
    svg = _lines(title, x, Axis("Share of the answers", SHARES), lines)
    return Plot(
        title,
        svg,
        conclusions.about_thresholds(cutoffs, n_answers),
        conclusions.by_precision(cutoffs, n_answers),
    )


def _reliability(findings: Findings) -> Plot:
    title, bins = "Reliability of the confidence", findings.reliability
    if not bins:
        return Plot(title, Markup(), "There is no answer with a confidence to check.")
    largest = max(each.n_answers for each in bins)
    radii = [2 + 5 * math.sqrt(each.n_answers / largest) for each in bins]
    lines = [
        Line("Groups of answers", [(each.confidence, each.share_right) for each in bins], radii),
        Line("Ideal", [(0, 0), (1, 1)], is_dashed=True),
    ]
    svg = _lines(title, Axis("Confidence", SHARES), Axis("Share that is right", SHARES), lines)
    return Plot(title, svg, conclusions.about_reliability(bins))


def _learning_curve(findings: Findings, scores: Scores) -> Plot:
    measure, (low, high) = scores.measure, scores.interval
    title, curve = "Score against the amount of training data", findings.learning_curve
    if not curve[1:]:
        reason = "This needs cross-validation: review enough data without a model, or with --folds."
        return Plot(title, Markup(), reason)
    percents = [100 * point.score for point in curve]
    counts = _round_ticks(0, curve[-1].n_docs)
    # A range of at least ten points, so that noise does not look like a trend.
    shares = _round_ticks(max(min(*percents, max(percents) - 10), 0), max(*percents, 10))
    x = Axis("Training documents", [(n, f"{n:,}") for n in counts])
    y = Axis(f"Held-out {measure}", [(n / 100, f"{n}%") for n in shares])
    line = Line("", [(point.n_docs, point.score) for point in curve], [4] * len(curve))
    # The curve may be scored on fewer documents than the interval was.
    margin = (high - low) / 2 * math.sqrt(max(scores.n_docs / ENOUGH_TO_SCORE, 1))
    conclusion = conclusions.about_learning(curve, measure, margin)
    return Plot(title, _lines(title, x, y, [line]), conclusion)


def _round_ticks(low: float, high: float) -> range:
    steps = (factor * 10**power for power in range(12) for factor in (1, 2, 5))
    step = next(step for step in steps if 5 * step >= high - low)
    return range(step * math.floor(low / step), step * math.ceil(high / step) + 1, step)


def _lines(title: str, x: Axis, y: Axis, lines: Sequence[Line]) -> Markup:
    return render("lines", title=title, x=x, y=y, lines=lines)
