"""A component that another pipeline takes with `source`."""

import pickle

import pytest
import spacy

from tests.pipeline.host.guest import FOUND, TEXT, host_of, outcome, trained
from tests.toy import (
    PROBE,
    ROOT,
    answers,
    assert_learned,
    blank,
    entities,
    reloaded,
    spacy_train,
    tagged,
)


def by_config(source, name, folder):
    source.to_disk(folder / "source")
    config = spacy.blank("en").config
    config["nlp"]["pipeline"] = [name]
    config["components"] = {name: {"source": str(folder / "source")}}
    return spacy.util.load_model_from_config(config, auto_fill=True)


ROUTES = {
    "add_pipe": lambda source, name, _: host_of(source, name=name),
    "config": by_config,
    "disk": lambda source, name, folder: reloaded(host_of(source, name=name), folder),
    "pickle": lambda source, name, _: pickle.loads(pickle.dumps(host_of(source, name=name))),
    "config and pickle": lambda *given: pickle.loads(pickle.dumps(by_config(*given))),
}


@pytest.mark.slow
@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("route", ROUTES)
def test_a_sourced_component_answers_as_at_home(factory, route, tmp_path):
    source = trained(factory)
    expected = outcome(source(TEXT))
    host = ROUTES[route](source, factory, tmp_path)
    for doc in (host(TEXT), list(host.pipe(["", TEXT, "plain words"]))[1]):
        assert outcome(doc) == expected
        assert [t.text for t in doc] == [t.text for t in spacy.blank("en")(TEXT)]
    assert outcome(source(TEXT)) == expected
    at_home, pipe = source.get_pipe(factory), host.get_pipe(factory)
    for method in ("features", "raw_scores", "explain"):
        assert str(getattr(pipe, method)(host(TEXT))) == str(getattr(at_home, method)(source(TEXT)))


@pytest.mark.filterwarnings("error::UserWarning")
def test_two_processes_and_a_memory_zone():
    host = host_of(source := trained())
    expected = outcome(source(TEXT))
    assert [outcome(doc) for doc in host.pipe([TEXT] * 2, n_process=2)] == [expected] * 2
    for _ in range(2):
        with host.memory_zone():
            assert entities(host(TEXT + " zz9zz")) == FOUND


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_model_of_the_first_format_takes_its_pipelines_tokenizer():
    source = spacy.load(ROOT / "tests" / "saved" / "format-1" / "pipeline")
    text, host = "Time: 3:30 PM\nPlace: Wean Hall 5409\n", host_of(source, name="greedy")
    assert outcome(host(text)) == outcome(source.get_pipe("greedy")(source.make_doc(text)))
    assert host(text).ents


@pytest.mark.slow
def test_a_sourced_component_goes_on_training(nlp, docs, factory, learner, tmp_path):
    labels = nlp.add_pipe(factory, config={"learner": learner}).fit(docs).labels
    nlp.to_disk(tmp_path / "source")
    config = nlp.config.copy()
    config["components"][factory] = {"source": str(tmp_path / "source")}
    later = [tagged(nlp, "Soup by <cook>Ann</cook>", food=1.0)]
    trained = spacy_train(tmp_path / "next", config, later, epochs=1)
    assert len(trained.get_pipe(factory).labels) == len(labels) + 1
    assert_learned(trained(PROBE), factory)


def test_a_sourced_component_writes_to_another_vocab(nlp, docs, factory):
    nlp.add_pipe(factory).fit(docs)
    other = blank()
    other.add_pipe(factory, name="renamed", source=nlp)
    assert answers(other(PROBE)) == answers(nlp(PROBE))
    assert_learned(other(PROBE), factory)
