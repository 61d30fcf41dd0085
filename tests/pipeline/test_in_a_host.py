"""Components inside a pipeline that has other tokens, and entities of its own."""

import pickle
import warnings
from pathlib import Path

import pytest
import spacy
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.training import Example

from spacy_linclass import add_components, cross_validate, evaluate, fit_pipeline
from spacy_linclass.pipeline.confidence import confidence_of
from spacy_linclass.pipeline.own_tokens import OwnTokens
from tests.toy import PROBE, PROBE_ENTITIES, blank, entities, examples_of, tagged, toy_docs

NER = "linclass_ner"
TEXT = "Don't miss it at 7:45 in Hall B2, e.g. today"
FOUND = [("7:45", "time"), ("Hall B2", "place")]

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def corpus(nlp):
    return [
        tagged(
            nlp,
            f"Don't miss it at <time>{hour}:{minute}</time> in <place>Hall {wing}{hour}</place>, "
            "e.g. today",
            early=float(hour < 5),
            late=float(hour >= 5),
        )
        for hour in range(1, 9)
        for minute, wing in ((15, "A"), (30, "B"), (45, "C"))
    ]


def trained(factory=NER, **config):
    nlp = blank()
    nlp.add_pipe(factory, config=config).fit(corpus(nlp))
    return nlp


def host_of(source, patterns=(), name=NER):
    host = spacy.blank("en")
    if patterns:
        host.add_pipe("entity_ruler").add_patterns(
            [{"label": label, "pattern": text, "id": "x"} for text, label in patterns]
        )
    host.add_pipe(name, source=source)
    return host


def outcome(doc):
    return [(e.start_char, e.end_char, e.label_, e._.confidence) for e in doc.ents], doc.cats


def by_config(source, name, folder):
    source.to_disk(folder / "source")
    config = spacy.blank("en").config
    config["nlp"]["pipeline"] = [name]
    config["components"] = {name: {"source": str(folder / "source")}}
    return spacy.util.load_model_from_config(config, auto_fill=True)


def reloaded(nlp, folder):
    nlp.to_disk(folder / "host")
    return spacy.load(folder / "host")


ROUTES = {
    "add_pipe": lambda source, name, _: host_of(source, name=name),
    "config": by_config,
    "disk": lambda source, name, folder: reloaded(host_of(source, name=name), folder),
    "pickle": lambda source, name, _: pickle.loads(pickle.dumps(host_of(source, name=name))),
    "config and pickle": lambda *given: pickle.loads(pickle.dumps(by_config(*given))),
}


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


def test_two_processes_and_a_memory_zone():
    host = host_of(source := trained())
    expected = outcome(source(TEXT))
    assert [outcome(doc) for doc in host.pipe([TEXT] * 2, n_process=2)] == [expected] * 2
    for _ in range(2):
        with host.memory_zone():
            assert entities(host(TEXT + " zz9zz")) == FOUND


def test_a_model_of_the_first_format_takes_its_pipelines_tokenizer():
    source = spacy.load(Path(__file__).parents[1] / "saved" / "format-1" / "pipeline")
    text, host = "Time: 3:30 PM\nPlace: Wean Hall 5409\n", host_of(source, name="greedy")
    assert outcome(host(text)) == outcome(source.get_pipe("greedy")(source.make_doc(text)))
    assert host(text).ents


def test_the_same_tokenizer_is_not_run_twice(factory, monkeypatch, tmp_path):
    source, twin = trained(factory), blank()
    twin.add_pipe(factory, source=source)
    monkeypatch.setattr(OwnTokens, "_cut", None)
    for nlp in (source, twin, reloaded(source, tmp_path)):
        nlp(TEXT)
        nlp(Doc(nlp.vocab, ["at", "7:45"]))


def test_spans_widen_to_the_hosts_tokens_and_are_explained_there():
    host = host_of(trained())
    doc = host("Don't miss it at 7:45ish in Hall B2, e.g. today")
    assert entities(doc)[0] == ("7:45ish", "time")
    assert doc.ents[0]._.confidence > 0
    assert host.get_pipe(NER).explain(doc, doc.ents[1]).answer == "B-place I-place E-place"


def test_tokens_that_an_earlier_component_merges():
    host = blank()
    host.add_pipe("entity_ruler").add_patterns([{"label": "X", "pattern": "miss it at"}])
    host.add_pipe("merge_entities")
    host.add_pipe(NER, source=(source := trained()))
    assert outcome(host(TEXT))[0][1:] == outcome(source(TEXT))[0]


def test_a_tokenizer_that_cannot_be_saved_is_not_remembered():
    nlp = spacy.blank("en")
    nlp.tokenizer = Tokenizer(nlp.vocab, token_match=lambda text: None)
    pipe = nlp.add_pipe(NER).fit(toy_docs(nlp))
    other = blank()
    other.add_pipe(NER).from_bytes(pipe.to_bytes())
    assert entities(other(PROBE)) == PROBE_ENTITIES


def test_features_that_read_annotations_warn_once():
    spacy.tokens.Token.set_extension("initial", getter=lambda token: token.text[0], force=True)
    host = host_of(trained(templates=["_.initial[0]", "lower[-1]"]))
    with pytest.warns(UserWarning, match="trained on other tokens.*fit") as caught:
        host(TEXT), host(TEXT)
    assert len(caught) == 1
    host.get_pipe(NER).fit(corpus(host))
    assert entities(host(TEXT)) == FOUND


@pytest.mark.parametrize("how", ["resume", "update"])
def test_training_goes_on_with_the_own_tokens(factory, how):
    home, host = trained(factory), host_of(trained(factory), name=factory)
    for nlp in (home, host):
        if how == "resume":
            nlp.get_pipe(factory).fit(corpus(nlp)[:5], resume=True)
        else:
            nlp.update(examples_of(nlp, corpus(nlp)[:5]))
    assert outcome(host(TEXT)) == outcome(home(TEXT)) != outcome(trained(factory)(TEXT))


def test_docs_from_our_tokenizer_train_a_tagger_for_it():
    host = spacy.blank("en")
    host.add_pipe(NER).fit(corpus(blank()))
    assert outcome(host(TEXT)) == outcome(trained()(TEXT))


def test_the_hosts_entities_block_until_they_may_be_overwritten(tmp_path):
    host = host_of(trained(), [("B2,", "CODE"), ("today", "DATE")])
    assert entities(host(TEXT))[-2:] == [("B2,", "CODE"), ("today", "DATE")]
    doc = host(TEXT)
    assert "claimed" in host.get_pipe(NER).explain(doc, doc.ents[-2]).note
    host.get_pipe(NER).overwrite = True
    for nlp in (host, reloaded(host, tmp_path)):
        doc = nlp(TEXT)
        assert entities(doc) == [*FOUND, ("today", "DATE")]
        assert [token.text for token in doc if token.ent_id_] == ["today"]
        assert [confidence_of(e) is None for e in doc.ents] == [False, False, True]
        assert all(token.ent_iob for token in doc)


def test_overwrite_leaves_blocked_tokens():
    nlp = trained(overwrite=True)
    doc = nlp.make_doc(TEXT)
    doc.set_ents([], blocked=[doc.char_span(17, 21)], default="unmodified")
    assert entities(nlp(doc)) == FOUND[1:]


def test_a_stock_recognizer_comes_after_an_added_tagger_and_warns_before_one():
    host = spacy.blank("en")
    host.add_pipe("ner").add_label("PERSON")
    host.initialize()
    host.add_pipe(NER, source=trained())
    with pytest.warns(UserWarning, match="entities of 'ner' block.*overwrite") as caught:
        host(TEXT), host(TEXT)
    assert len(caught) == 1
    assert add_components(host, corpus(host), factory="ner") == [f"{NER}_2"]
    assert host.pipe_names == [f"{NER}_2", "ner", NER]


def test_only_our_labels_are_scored():
    host = host_of(trained(), [("today", "DATE"), ("miss", "VERB")])
    gold = tagged(
        host,
        "Don't miss it at <time>9:45</time> in <place>Hall B2</place>, e.g. <DATE>today</DATE>",
    )
    scores = evaluate(host, [gold])["ents"]
    assert (list(scores.per_label), scores.overall["f"]) == (["place", "time"], 1)
    assert evaluate(host, [gold], fields=["DATE"])["ents"].per_label["DATE"]["f"] == 1


@Language.component("refuses_to_run")
def refuses_to_run(doc):
    raise RuntimeError("It ran.")


def test_fit_runs_earlier_components_only_for_features_that_read_them(nlp, docs, factory):
    nlp.add_pipe("refuses_to_run")
    nlp.add_pipe(factory).fit(docs).initialize(lambda: [Example(doc, doc) for doc in docs])
    config = {"templates": ["lemma[0]"]} if factory == NER else {"attribute": "lemma"}
    with pytest.raises(RuntimeError, match="It ran"):
        nlp.add_pipe(factory, "reader", config=config).fit(docs)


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
