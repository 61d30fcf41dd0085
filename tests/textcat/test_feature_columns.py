"""Feature columns from Python."""

from datetime import date, datetime
from pathlib import Path

import numpy as np
import pytest
import spacy
from spacy.training import Example

from spacy_linclass import (
    ReadOptions,
    add_components,
    blank_pipeline,
    doc_from_row,
    evaluate,
    fit_pipeline,
    read_docs,
)

LEARNERS = ["svm", "logistic", "perceptron", "naive_bayes"]


@pytest.fixture
def trained(tmp_path, monkeypatch):
    """The text says nothing, and holds the very words that the cells do."""
    monkeypatch.chdir(tmp_path)

    def trained(column="channel", **config):
        rows = [f"Hi,email phone {n},{x},by_{x}" for n in range(10) for x in ("email", "phone")]
        Path("t.csv").write_text("\n".join([f"subject,body,{column},label", *rows]))
        nlp = blank_pipeline()
        options = ReadOptions(text_column=("subject", "body"), feature_column=column)
        docs = read_docs("t.csv", nlp, options)
        add_components(nlp, docs, config=config)
        fit_pipeline(nlp, docs)
        return nlp, nlp.get_pipe("linclass_textcat")

    return trained


@pytest.mark.slow
@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize(
    ("column", "name"),
    [
        ("channel", "channel"),
        ("lower", "column/lower"),
        ("bias", "column/bias"),
        ("vector", "column/vector"),
        ("fee = $ (a%)", "fee : $ (a%)"),
        ("2024", "2024"),
    ],
)
def test_a_cell_is_a_named_feature(trained, learner, column, name):
    trained(column, learner=learner)[0].to_disk("model")
    nlp = spacy.load("model")
    pipe, feature = nlp.get_pipe("linclass_textcat"), f"{name}=email"
    assert nlp.get_pipe_config("linclass_textcat")["text_columns"] == ["subject", "body"]
    doc = nlp(doc_from_row(nlp, {column: "email", "body": "email phone", "subject": "Hi"}))
    assert doc.cats["by_email"] > 0.5
    assert pipe.features(doc)[feature] == pipe.features(doc)["lower=email"] == 1
    assert pipe.get_weight(feature, "by_email") > pipe.get_weight(feature, "by_phone")
    assert pipe.top_features(1)["by_email"][0][0] == feature
    assert feature in pipe.explain(doc).to_text(1)
    assert evaluate_quietly(nlp) == 1


def evaluate_quietly(nlp):
    with pytest.warns(UserWarning, match="overlap"):
        return evaluate(nlp, read_docs("t.csv", nlp))["linclass_textcat"].overall["f"]


@pytest.mark.parametrize(
    ("cells", "value"),
    [
        ([3, 3.0, "3", " 3.00 ", "03", np.int64(3), np.float32(3)], "3"),
        ([0, 0.0, "0"], "0"),
        ([100, "100.0"], "100"),
        ([-0.5, "-0.50"], "-0.5"),
        ([True, "TRUE", "True", np.True_], "true"),
        ([date(2024, 5, 1), datetime(2024, 5, 1), "2024-05-01T00:00:00.000"], "2024-05-01"),
        (["Web  form", "Web form"], "Web form"),
        (["", " ", None, float("nan"), "NaN", "<NA>", np.datetime64("NaT")], None),
    ],
)
def test_a_value_has_one_spelling(trained, cells, value):
    nlp, pipe = trained()
    for cell in cells:
        doc = doc_from_row(nlp, {"subject": float("nan"), "body": "Hi", "channel": cell})
        found = [name for name in pipe.features(doc) if name.startswith("channel=")]
        assert doc.text == "Hi" and found == [f"channel={value}"] * bool(value)


def test_a_row_of_pandas_is_taken_and_a_whole_table_is_not(trained):
    pandas = pytest.importorskip("pandas")
    nlp, pipe = trained()
    table = pandas.DataFrame({"Subject": [None, "A"], "Body": "Hi", "Channel": [3, None]})
    for row in (table.iloc[0], next(table.itertuples()), table.convert_dtypes().iloc[0]):
        doc = doc_from_row(nlp, row)
        assert doc.text == "Hi" and "channel=3" in pipe.features(doc)
    with pytest.raises(TypeError, match="one row"):
        doc_from_row(nlp, table)


def test_cells_reach_other_processes(trained):
    nlp, _ = trained()
    rows = [{"subject": "", "body": "Hi", "channel": x} for x in ("email", "phone")]
    docs = nlp.pipe((doc_from_row(nlp, row) for row in rows), n_process=2, batch_size=1)
    assert [max(doc.cats, key=doc.cats.get) for doc in docs] == ["by_email", "by_phone"]


def test_a_missing_column_is_an_error_and_a_bare_text_one_warning(trained):
    nlp, _ = trained()
    with pytest.raises(ValueError, match="no column 'subject' or 'channel', only 'body'"):
        doc_from_row(nlp, {"body": "Hi"})
    with pytest.warns(UserWarning, match="doc_from_row") as warned:
        assert nlp("Hi").cats and nlp("Ho").cats
    assert len(warned) == 1


def test_naive_bayes_counts_rows_that_differ_only_in_a_cell():
    nlp = blank_pipeline()
    config = {"learner": "naive_bayes", "feature_columns": ["channel"]}
    pipe = nlp.add_pipe("linclass_textcat", config=config)
    for channel in ("email", "phone"):
        doc = doc_from_row(nlp, {"text": "Hi", "channel": channel})
        nlp.update([Example.from_dict(doc, {"cats": {"a": 1, "b": 0}})])
    assert pipe.get_weight("channel=phone", "a") == pipe.get_weight("channel=email", "a") < 0
