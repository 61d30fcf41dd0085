import re
from collections import Counter
from xml.etree import ElementTree

import pytest

from spacy_linclass import read_docs, review
from spacy_linclass.display.review import cards, conclusions
from spacy_linclass.display.review.plots import plots_of
from spacy_linclass.evaluation.confidences import ReliabilityBin, cutoff_for, cutoffs
from spacy_linclass.evaluation.cross_validation import CurvePoint
from spacy_linclass.evaluation.scores import Scores
from spacy_linclass.reviewing.findings import Findings
from tests.toy import ROOT, tagged


def texts_of(svg):
    return [text for each in ElementTree.fromstring(svg) for text in each.itertext()]


@pytest.mark.slow
@pytest.mark.parametrize("n_docs", [20, 60])
def test_each_component_has_four_plots_with_named_axes(nlp, docs, n_docs):
    of_components = [plots_of(each) for each in review(nlp, docs[:n_docs]).findings]
    assert list(map(len, of_components)) == [4, 4]
    for plots in of_components:
        for plot in plots:
            assert plot.svg.count('class="axis"') == 2 and texts_of(plot.svg)
            assert "nan" not in plot.svg and plot.conclusion.endswith(".")


def test_the_matrix_of_thousands_of_labels_shows_the_most_confused():
    confusion = Counter({(f"l{i}", f"l{i + step}"): 1 for i in range(3000) for step in (0, 1)})
    confusion["<a>", "l77"] = 9
    matrix = plots_of(Findings("cats", [], Scores("accuracy", 1, {}, {}, confusion)))[0]
    assert {"<a>", "l77", "9"} <= set(texts_of(matrix.svg)) and len(matrix.svg) < 30_000
    assert "<a> is taken for l77: 9 of the 3,009" in matrix.conclusion
    assert "10 most confused of 3,002 labels" in matrix.conclusion


def test_the_threshold_that_is_advised_is_that_of_evaluate():
    confidences, is_right = [i / 200 for i in range(200)], [i > 60 or i % 2 for i in range(200)]
    sentence = conclusions.about_thresholds(
        cutoffs(list(zip(confidences, is_right, strict=True))), 200
    )
    advised = float(re.search(r"For 90%, decline below ([\d.]+)", sentence)[1])
    assert advised == pytest.approx(
        cutoff_for(0.9, list(zip(confidences, is_right, strict=True))).threshold, abs=0.001
    )


@pytest.mark.parametrize(
    ("bins", "words"),
    [
        ([(0.9, 0.7, 500)], "too sure"),
        ([(0.6, 0.9, 500)], "more often than it says"),
        ([(0.3, 0.6, 500), (0.9, 0.6, 500)], "do not read"),
        ([(0.3, 0.0, 2), (0.9, 0.91, 500)], "You can read"),
        ([(0.9, 0.5, 10)], "too few"),
    ],
)
def test_what_the_reliability_says(bins, words):
    assert words in conclusions.about_reliability([ReliabilityBin(*each) for each in bins])


@pytest.mark.parametrize(
    ("last", "margin", "words"),
    [
        (0.85, 0.02, "still rising"),
        (0.802, 0.02, "levelled off"),
        (0.85, 0.08, "does not tell"),
        (0.802, 0.08, "does not tell"),
    ],
)
def test_what_the_learning_curve_says(last, margin, words):
    curve = [CurvePoint(250, 0.5), CurvePoint(500, 0.8), CurvePoint(1000, last)]
    assert words in conclusions.about_learning(curve, "accuracy", margin)


@pytest.mark.slow
def test_the_page_stays_small_and_says_what_it_left_out(nlp, docs, monkeypatch):
    monkeypatch.setattr(cards, "BYTES_OF_WHOLE_TEXTS", 50_000)
    for factory in ("linclass_ner", "linclass_textcat"):
        nlp.add_pipe(factory).fit(docs)
    line = "A talk on <time>opera</time> at 4 pm\nin Oak Hall " + "字&" * 40 + "\n"
    long = [tagged(nlp, f"{i} {line * 3}", sport=1.0) for i in range(250)]
    long[0] = tagged(nlp, line * 100, sport=1.0)
    result = review(nlp, long)
    page = result.to_html()
    assert 2_000_000 < len(page.encode()) < 5_000_000
    n_shown, n_all, n_left = re.search(
        r"holds (\d+) of (\d+) texts, and leaves out (\d+)", page
    ).groups()
    assert int(n_shown) + int(n_left) == int(n_all) == 250
    assert "characters of this text are left out" in page


def test_the_title_says_what_was_reviewed(nlp, docs):
    assert "<title>Review of 4 documents</title>" in review(nlp, docs[:4]).to_html()
    tickets = read_docs(ROOT / "examples/tickets.csv", nlp)
    assert "<title>Review of tickets.csv</title>" in review(nlp, tickets).to_html()
