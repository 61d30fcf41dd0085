"""One contract for both components and every learner: the ways of training."""

import signal
import subprocess
import sys

import pytest
import spacy
from spacy.util import minibatch

from tests.toy import (
    PROBE,
    ROOT,
    SUBJECTS,
    assert_learned,
    blank,
    entities,
    examples_of,
    spacy_train,
    tagged,
    toy_docs,
    winner,
)


def test_fit_takes_docs_or_examples_from_any_iterable_and_leaves_them_alone(nlp, docs, factory):
    pipe = nlp.add_pipe(factory)
    before = [doc.to_bytes() for doc in docs]
    assert pipe.fit(iter(docs)).to_bytes() == pipe.fit(examples_of(nlp, docs)).to_bytes()
    assert [doc.to_bytes() for doc in docs] == before


def test_one_seed_gives_one_model(factory):
    def model(seed):
        nlp = blank()
        return nlp.add_pipe(factory, config={"seed": seed}).fit(toy_docs(nlp)).model.to_dict()

    assert model(1) == model(1) != model(2)


def test_fit_starts_afresh_unless_it_resumes(nlp, docs, factory, learner):
    pipe = nlp.add_pipe(factory, config={"learner": learner})
    fresh = pipe.fit(docs).to_bytes()
    later = [tagged(nlp, f"Soup by <cook>Ann Lee</cook> {n}", food=1.0) for n in range(20)]
    for doc in later:
        doc.cats |= dict.fromkeys(SUBJECTS, 0.0)
    for doc in docs:
        doc.cats["food"] = 0.0
    pipe.fit(later + docs[:10], resume=True)
    assert_learned(nlp(PROBE), factory)
    doc = nlp("Soup by Ann Lee 3")
    assert winner(doc) == "food" if doc.cats else entities(doc) == [("Ann Lee", "cook")]
    assert pipe.fit(toy_docs(nlp)).to_bytes() == fresh


@pytest.mark.parametrize(
    ("items", "error", "message"),
    [
        (lambda nlp: [], ValueError, "no examples"),
        (lambda nlp: [nlp.make_doc("bare")], ValueError, "has a gold label"),
        (lambda nlp: [("text", {})], TypeError, "item 0 is a tuple"),
    ],
)
def test_a_failed_fit_says_why_and_keeps_the_model(nlp, docs, factory, items, error, message):
    pipe = nlp.add_pipe(factory).fit(docs)
    before = pipe.to_bytes()
    with pytest.raises(error, match=message):
        pipe.fit(items(nlp))
    assert pipe.to_bytes() == before


@pytest.mark.parametrize("initialize", [None, "bare", "examples"])
def test_nlp_update(nlp, docs, factory, learner, initialize):
    nlp.add_pipe(factory, config={"learner": learner})
    examples = examples_of(nlp, [*docs, nlp.make_doc("")])
    if initialize:
        nlp.initialize(None if initialize == "bare" else lambda: examples)
    losses = [{} for _ in range(6)]
    for epoch_losses in losses:
        for batch in minibatch(examples, 10):
            nlp.update(batch, losses=epoch_losses)
        nlp(PROBE)  # predicting in between must not freeze the weights
    assert losses[-1][factory] < losses[0][factory] or learner == "naive_bayes"
    assert_learned(nlp(PROBE), factory)


@pytest.mark.parametrize("rebuilt", [False, True])
def test_more_epochs_do_not_multiply_counts_but_duplicates_count(nlp, factory, rebuilt):
    def corpus():
        return examples_of(nlp, toy_docs(nlp, 20) + toy_docs(nlp, 4))

    pipe = nlp.add_pipe(factory, config={"learner": "naive_bayes"})
    without_duplicates = pipe.fit(corpus()[:20]).model.to_dict()["tables"]
    expected = pipe.fit(corpus()).model.to_dict()["tables"]
    examples = corpus()
    nlp.initialize(lambda: examples)
    for _ in range(3):
        for batch in minibatch(corpus() if rebuilt else examples, 5):
            nlp.update(batch)
        pipe.from_bytes(pipe.to_bytes())
    counted = sorted(pipe.model.to_dict()["tables"]["counts"]["values"])
    assert counted == sorted(expected["counts"]["values"])
    assert counted != sorted(without_duplicates["counts"]["values"])


@pytest.mark.slow
def test_spacy_train(nlp, docs, learner, tmp_path):
    for factory in ("linclass_ner", "linclass_textcat"):
        nlp.add_pipe(factory, config={"learner": learner})
    trained = spacy_train(tmp_path, nlp.config, docs, epochs=15)
    scores = trained.evaluate(examples_of(trained, docs))
    assert scores["ents_f"] == scores["cats_score"] == 1


def test_spacy_train_on_a_stream(nlp, docs, factory, tmp_path):
    nlp.add_pipe(factory)
    trained = spacy_train(tmp_path, nlp.config, docs, epochs=-1, max_steps=40)
    assert_learned(trained(PROBE), factory)


def test_a_pipeline_shared_with_a_neural_component(nlp, docs, tmp_path):
    nlp.add_pipe("textcat")
    nlp.add_pipe("linclass_ner").fit(docs)  # the untrained neural component is passed over
    config = nlp.config
    config["training"]["optimizer"]["use_averages"] = True
    doc = spacy_train(tmp_path, config, docs, epochs=3)(PROBE)
    assert_learned(doc, "linclass_ner")
    assert len(doc.cats) == 3


def test_labels_can_be_given_to_initialize(nlp, factory):
    pipe = nlp.add_pipe(factory)
    assert [pipe.add_label("z"), pipe.add_label("z")] == [1, 0]
    nlp.config["initialize"]["components"][factory] = {"labels": ["y", "x"]}
    nlp.initialize()
    assert pipe.label_data == ["z", "y", "x"]


def test_both_work_behind_the_stock_tokenizer(factory):
    nlp = spacy.blank("en")
    nlp.add_pipe(factory).fit(toy_docs(nlp))
    assert_learned(nlp(PROBE), factory)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"learner": "forest"}, "naive_bayes, perceptron, svm, logistic"),
        ({"learner": {"@misc": "spacy_linclass.NaiveBayes.v1", "alpha": 0}}, "`alpha` must be"),
        ({"multiclass": "ovr"}, "joint, one_vs_all|unexpected argument: 'multiclass'"),
        ({"epochs": 0}, "`epochs` must be"),
    ],
)
def test_bad_settings_are_refused_when_the_pipe_is_added(nlp, factory, config, message):
    with pytest.raises(ValueError, match=message):
        nlp.add_pipe(factory, config=config)


def test_spacy_can_evaluate_after_a_first_batch_without_annotation(nlp, docs, factory, learner):
    nlp.add_pipe(factory, config={"learner": learner})
    nlp.initialize(lambda: examples_of(nlp, docs))
    nlp.update(examples_of(nlp, [nlp.make_doc("bare")]))
    doc = nlp(PROBE)
    assert not doc.ents and len(set(doc.cats.values())) <= 1


@pytest.mark.parametrize("name", ["linclass_ner", "linclass_textcat"])
def test_a_label_without_examples_never_wins_one_against_all(nlp, docs, name, learner):
    pipe = nlp.add_pipe(name, config={"learner": learner, "multiclass": "one_vs_all"}).fit(docs)
    texts = [PROBE, "Qq zz 77 , !", "Hall 9 on"]
    before = [(entities(doc), doc.cats and winner(doc)) for doc in nlp.pipe(texts)]
    pipe.add_label("new")
    assert [(entities(doc), doc.cats and winner(doc)) for doc in nlp.pipe(texts)] == before


def test_added_labels_outlast_saving_and_epochs_follow_the_config(nlp, docs, factory):
    pipe = nlp.add_pipe(factory)
    pipe.add_label("z")
    saved = pipe.fit(docs).to_bytes()
    short = nlp.create_pipe(factory, config={"epochs": 1}).from_bytes(saved).fit(docs)
    assert short.labels == pipe.labels
    assert (
        short.model.to_dict()["scalars"]["n_steps"] * 10
        == pipe.model.to_dict()["scalars"]["n_steps"]
    )


@pytest.mark.slow
def test_ctrl_c_stops_a_fit_that_would_never_end_and_leaves_the_component():
    program = """
import signal
from tests.toy import *
signal.signal(signal.SIGINT, signal.default_int_handler)
nlp = blank()
tagger = nlp.add_pipe("linclass_ner", config={"epochs": 10**9})
docs = toy_docs(nlp)
try:
    print(flush=True)
    tagger.fit(docs)
except KeyboardInterrupt:
    print(tagger.labels)
"""
    with subprocess.Popen(
        [sys.executable, "-c", program], cwd=ROOT, stdout=subprocess.PIPE
    ) as child:
        child.stdout.readline()
        with pytest.raises(subprocess.TimeoutExpired):
            child.wait(0.5)
        child.send_signal(signal.SIGINT)
        assert child.communicate(timeout=60)[0].strip() == b"()"
