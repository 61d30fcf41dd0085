"""Features that read what earlier components write, and never the gold."""

import pytest
import spacy
from spacy.language import Language
from spacy.lookups import Lookups
from spacy.tokens import Token
from spacy.training import Example

from tests.pipeline.host.guest import NER
from tests.toy import PROBE, PROBE_ENTITIES, blank, entities, examples_of, spacy_train, tagged


@spacy.registry.misc("tests.lemmas")
def lemma_table():
    lookups = Lookups()
    lookups.add_table("lemma_lookup", {"meets": "meet", "met": "meet", "saw": "see"})
    return lookups


@pytest.fixture
def lemma_docs(nlp):
    nlp.add_pipe("lemmatizer", config={"mode": "lookup"}).initialize(lookups=lemma_table())
    nlp.config["initialize"]["components"]["lemmatizer"] = {"lookups": {"@misc": "tests.lemmas"}}
    nlp.add_pipe("linclass_ner", config={"templates": ["lemma[-1]"]})
    return [tagged(nlp, "she meets <p>Ann</p>"), tagged(nlp, "she saw Ann")] * 10


@pytest.mark.parametrize("as_examples", [False, True])
def test_lemma_templates_through_fit(nlp, lemma_docs, as_examples):
    nlp.get_pipe("linclass_ner").fit(examples_of(nlp, lemma_docs) if as_examples else lemma_docs)
    assert [entities(nlp(text)) for text in ("he met Bob", "he saw Bob")] == [[("Bob", "p")], []]
    assert not lemma_docs[0].has_annotation("LEMMA")


def test_lemma_templates_through_spacy_train(nlp, lemma_docs, tmp_path):
    with pytest.raises(ValueError, match=r"Add a lemmatizer.*annotating_components"):
        spacy_train(tmp_path, nlp.config, lemma_docs)
    trained = spacy_train(tmp_path, nlp.config, lemma_docs, annotating_components=["lemmatizer"])
    assert entities(trained("he met Bob")) == [("Bob", "p")]


def test_gold_lemmas_do_not_stand_in_for_the_lemmatizers(nlp, lemma_docs):
    for doc in lemma_docs:
        for token in doc:
            token.lemma_ = "gold"
    nlp.get_pipe("linclass_ner").fit(lemma_docs)
    assert entities(nlp("he met Bob")) == [("Bob", "p")]


def test_a_sourced_tagger_is_told_its_new_pipeline(nlp, lemma_docs):
    source = blank()
    source.add_pipe("linclass_ner", config={"templates": ["lemma[-1]"]})
    nlp.remove_pipe("linclass_ner")
    nlp.add_pipe("linclass_ner", source=source).fit(lemma_docs, nlp=nlp)
    assert entities(nlp("he met Bob")) == [("Bob", "p")]


def test_an_extension_cannot_read_the_gold_of_a_doc(nlp, docs):
    Token.set_extension("peek", getter=lambda token: token.ent_type_)
    try:
        nlp.add_pipe(
            "linclass_ner", config={"templates": ["_.peek[0]", "lower[-1]", "lower[0]"]}
        ).fit(docs)
        assert entities(nlp(PROBE)) == PROBE_ENTITIES
        assert not any("peek" in name for name in nlp.get_pipe("linclass_ner").model.features.names)
    finally:
        Token.remove_extension("peek")


@Language.component("refuses_to_run")
def refuses_to_run(doc):
    raise RuntimeError("It ran.")


@pytest.mark.filterwarnings("error::UserWarning")
def test_fit_runs_earlier_components_only_for_features_that_read_them(nlp, docs, factory):
    nlp.add_pipe("refuses_to_run")
    nlp.add_pipe(factory).fit(docs).initialize(lambda: [Example(doc, doc) for doc in docs])
    config = {"templates": ["lemma[0]"]} if factory == NER else {"attribute": "lemma"}
    with pytest.raises(RuntimeError, match="It ran"):
        nlp.add_pipe(factory, "reader", config=config).fit(docs)
