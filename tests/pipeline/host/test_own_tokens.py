"""A component keeps the tokens of its training in a pipeline that has others."""

import pytest
import spacy
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc

from spacy_linclass.pipeline.own_tokens import OwnTokens
from tests.pipeline.host.guest import FOUND, NER, TEXT, corpus, host_of, outcome, trained
from tests.toy import PROBE, PROBE_ENTITIES, blank, entities, examples_of, reloaded, toy_docs

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def test_the_same_tokenizer_is_not_run_twice(factory, monkeypatch, tmp_path):
    source, twin = trained(factory), blank()
    twin.add_pipe(factory, source=source)
    monkeypatch.setattr(OwnTokens, "_cut", None)
    for nlp in (source, twin, reloaded(source, tmp_path)):
        nlp(TEXT)
        nlp(Doc(nlp.vocab, ["at", "7:45"]))
    with pytest.raises(TypeError, match="'NoneType' object is not callable"):
        host_of(source, name=factory)(TEXT)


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


@pytest.mark.slow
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
