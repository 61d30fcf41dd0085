from collections import Counter

import pandas as pd

from spacy_linclass import Scores, TrainingResult

ODD = "<script>$x$"
HALF, ZERO = {"p": 1.0, "r": 0.5, "f": 2 / 3}, dict.fromkeys("prf", 0.0)
SCORES = Scores(
    "F1",
    2,
    HALF,
    {"a": HALF, ODD: ZERO},
    Counter({("a", "a"): 1, ("a", ""): 1}),
    absent_labels=(ODD,),
    n_trained_on=1,
)


def test_records():
    assert SCORES.to_records() == [
        {"label": ODD, "gold": 0, "precision": None, "recall": None, "f1": None},
        {"label": "a", "gold": 2, "precision": 1.0, "recall": 0.5, "f1": 2 / 3},
    ]
    assert pd.DataFrame(SCORES.to_records())["recall"].mean() == SCORES.macro["r"]


def test_a_notebook_shows_the_tables_with_their_caveats(nlp):
    result = TrainingResult(nlp, [ODD], {ODD: SCORES}, {ODD: SCORES})
    for html in (SCORES._repr_html_(), result._repr_html_()):
        assert html.count("<table") == 1 and ">66.7</td>" in html
        assert "<script>" not in html and ">&lt;script&gt;$x$</td>" in html
        assert "<br>1 of the 2 documents overlap the training data" in html
    assert "Training F1</th>" in result._repr_html_()
