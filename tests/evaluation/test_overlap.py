"""A score on texts that trained or tuned the model says so."""

import pytest

from spacy_linclass import evaluate, fit_pipeline
from tests.command import only, random_rows, table_of, write_table
from tests.toy import noisy_docs


def test_overlap_with_the_training_file_is_said_by_train_and_by_a_saved_model(linclass):
    rows = random_rows(50)
    write_table("train.csv", rows[:40])
    write_table("dev.csv", rows[37:])
    write_table("test.csv", rows[40:])
    message = "3 of the 13 documents overlap the training data"
    result = linclass("train train.csv model --dev dev.csv")
    assert message in result.err and "on dev (optimistic: 3 seen in training)" in result.out
    linclass("compact model small")
    result = linclass("evaluate small dev.csv --json")
    assert message in result.err and only(result)["n_trained_on"] == 3
    result = linclass("evaluate model test.csv")
    assert "optimistic" not in result.out + result.err


def test_a_dev_that_chose_the_settings_is_labelled_so(linclass, nlp):
    docs = noisy_docs(nlp, 100)
    write_table("train.csv", table_of(docs[:80]))
    write_table("dev.csv", table_of(docs[80:]))
    result = linclass("train train.csv model --dev dev.csv --tune")
    assert "on dev (optimistic: used for tuning)" in result.out
    assert only(linclass("evaluate model dev.csv --json"))["n_tuned_on"] == 20


def test_fit_and_evaluate_warn_in_python_too(nlp):
    docs = noisy_docs(nlp, 60)
    nlp.add_pipe("linclass_textcat")
    with pytest.warns(UserWarning, match="5 of the 25 dev documents overlap"):
        fit_pipeline(nlp, docs[:40], dev=docs[35:])
    with pytest.warns(UserWarning, match="20 of the 20 documents chose the settings"):
        evaluate(nlp, docs[40:])
    fit_pipeline(nlp, docs[:40])
    assert not evaluate(nlp, docs[40:])["linclass_textcat"].leak
