"""Settings given as flags: each finds its component, and none is ignored in silence."""

import pytest
import spacy
from spacy.tokens import DocBin


def test_data_with_both_kinds_of_gold_trains_both_and_settings_find_their_own(linclass, docs):
    DocBin(docs=docs).to_disk("both.spacy")
    linclass("train both.spacy model --dev both.spacy --decoder viterbi --set min_count=2")
    components = spacy.load("model").config["components"]
    assert components["linclass_ner"]["objective"] == "sequence"
    assert components["linclass_textcat"]["min_count"] == 2


@pytest.mark.slow
def test_a_learners_setting_leaves_its_other_defaults(linclass):
    def learner(name):
        return vars(spacy.load("model").get_pipe(name).model.learner)

    for choice in ("", "--learner logistic"):
        linclass(f"train tickets.csv mails model {choice}")
        usual = {name: learner(name) for name in ("linclass_ner", "linclass_textcat")}
        said = linclass(f"train tickets.csv mails model {choice} --set learner.l2=0.001").err
        assert "Warning" not in said
        assert all(learner(name) == each | {"l2": 0.001} for name, each in usual.items())
    said = linclass("train tickets.csv model --set learner.alpha=1", fails=True).err
    assert "`alpha` is no setting of the learner svm" in said


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--dev tickets.csv --dev-share 0.2", "--dev-share is ignored"),
        ("--learner svm --set learner=logistic", "`learner` from --learner is ignored"),
        ("--seed 0 --set seed=1", "`seed` from --seed is ignored"),
        ("--set min_count=1 --set min-count=2", "`min_count` from --set min_count=1 is ignored"),
        ("--learner naive_bayes --set epochs=3", "--set epochs=3 is ignored"),
    ],
)
def test_an_option_without_effect_is_named(linclass, options, message):
    assert message in linclass(f"train tickets.csv model {options}").err


def test_options_that_agree_are_quiet_and_evaluate_names_an_idle_seed(linclass):
    assert (
        "ignored" not in linclass("train mails m --learner svm --set learner=svm --set seed=2").err
    )
    assert "--seed is ignored" in linclass("evaluate m mails --seed 0").err


def test_a_repeated_flag_and_a_replaced_model_are_named(linclass):
    assert "Replaced" not in linclass("train tickets.csv model").err
    said = linclass("train tickets.csv model --seed 1 --seed=2").err
    assert "--seed is given 2 times" in said and "Replaced the pipeline in model" in said
