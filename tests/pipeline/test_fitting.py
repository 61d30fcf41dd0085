"""Training whole pipelines: which components, and on which part of the data."""

import warnings
from dataclasses import replace

import pytest
import spacy

from spacy_linclass import add_components, cross_validate, fit_pipeline
from spacy_linclass.pipeline.fitting import Tuning, tune_and_fit
from tests.command import table_of, write_table
from tests.pipeline.host.guest import corpus
from tests.toy import PROBE, answers, assert_learned, blank, noisy_docs

MULTILABEL = "linclass_textcat_multilabel"


def test_by_default_dev_has_no_say_in_a_multi_label_model(linclass, nlp):
    docs = noisy_docs(nlp, 140)
    for name, part in {"train": docs[:80], "a": docs[80:110], "b": docs[110:]}.items():
        write_table(f"{name}.csv", table_of(part))
    for name in "ab":
        result = linclass(f"train train.csv {name} --dev {name}.csv --component {MULTILABEL}")
        assert "optimistic" not in result.out
    first, second = (spacy.load(name).get_pipe(MULTILABEL) for name in "ab")
    # Each remembers its dev texts, so that a review does not offer them. All else is the same.
    assert first.seen.scoring.sketches.keys().isdisjoint(second.seen.scoring.sketches)
    second.seen = replace(second.seen, scoring=first.seen.scoring)
    assert "threshold" in first.tuned and first.to_bytes() == second.to_bytes()


def test_after_tuning_on_a_part_the_model_is_that_of_all_the_data(nlp, docs, factory, learner):
    pipe = nlp.add_pipe(factory, config={"learner": learner})
    assert tune_and_fit(nlp, docs, Tuning(asked=True), seed=0)
    other = blank()
    twin = other.add_pipe(factory, config={"learner": learner, "epochs": pipe.tuned["epochs"]})
    twin.estimator.settings.learner = pipe.model.learner
    twin.fit(docs)
    ours, theirs = (each.raw_scores(nlp.make_doc(PROBE)) for each in (pipe, twin))
    if factory == "linclass_ner":
        ours, theirs = ours[5], theirs[5]
    assert ours == pytest.approx(theirs, abs=1e-3)
    loaded = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    assert answers(loaded(PROBE)) == answers(nlp(PROBE))
    assert_learned(loaded(PROBE), factory)


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_second_component_is_trained_alone(nlp, docs):
    [first] = add_components(nlp, docs, factory="textcat")
    fit_pipeline(nlp, docs)
    before, others = nlp.get_pipe(first).to_bytes(), corpus(nlp)
    assert add_components(nlp, others, factory="textcat", name="when") == ["when"]
    fit_pipeline(nlp, others, components=["when"])
    assert list(cross_validate(nlp, others, 2, components=["when"])) == ["when"]
    with pytest.raises(UserWarning, match=r"replaces the weights of 'linclass_textcat'.*arts"):
        fit_pipeline(nlp, others)
    assert nlp.get_pipe(first).to_bytes() == before
    with pytest.raises(ValueError, match="must name some of"):
        fit_pipeline(nlp, others, components=["whn"])
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        cross_validate(nlp, others, 3)
    assert sum("replaces" in str(each.message) for each in caught) == 1
    assert nlp.get_pipe(first).labels == ("early", "late")
