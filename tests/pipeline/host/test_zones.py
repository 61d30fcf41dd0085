"""Memory zones, with threads and with a component's own tokenizer."""

import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import partial
from threading import Event

import pytest
import spacy

from spacy_linclass.pipeline.host import zones
from tests.pipeline.host.guest import FOUND, NER, TEXT, corpus, host_of, trained
from tests.toy import blank, entities


@pytest.mark.parametrize("make", [trained, lambda: pickle.loads(pickle.dumps(host_of(trained())))])
def test_a_thread_that_leaves_frees_no_words_of_another(make):
    nlp = make()

    def visit():
        with nlp.memory_zone():
            nlp("Zyxa")

    with nlp.memory_zone(), ThreadPoolExecutor(1) as pool:
        doc = nlp("Zyxb")
        pool.submit(visit).result()
        assert "Zyxb" in nlp.vocab.strings and doc.text == "Zyxb"
    assert "Zyxa" not in nlp.vocab.strings and "Zyxb" not in nlp.vocab.strings


@pytest.mark.slow
@pytest.mark.parametrize(("outer", "inner"), [(True, False), (False, True), (True, True)])
def test_threads_give_the_answers_of_one(outer, inner, monkeypatch, request):
    request.addfinalizer(partial(sys.setswitchinterval, sys.getswitchinterval()))
    sys.setswitchinterval(1e-5)
    monkeypatch.setattr(zones, "MOST_NEW_WORDS", 200)
    monkeypatch.setattr(zones, "LONGEST_WAIT", 0.05)
    nlp, reference = trained(), trained()
    texts = [f"{TEXT} {' '.join(str(1000 + 3 * n + i) for i in range(9))}" for n in range(500)]

    def run(text):
        with nlp.memory_zone() if inner else nullcontext():
            return (doc := nlp(text)).text, entities(doc)

    with nlp.memory_zone() if outer else nullcontext(), ThreadPoolExecutor(4) as pool:
        found = list(pool.map(run, texts))
    assert found == [(text, entities(reference(text))) for text in texts]
    assert "1500" not in nlp.vocab.strings


def test_a_full_zone_closes_before_the_next_thread_enters(monkeypatch):
    monkeypatch.setattr(zones, "MOST_NEW_WORDS", 0)
    monkeypatch.setattr(zones, "LONGEST_WAIT", 60)
    nlp, has_entered = trained(), Event()

    def visit():
        with nlp.memory_zone():
            has_entered.set()
            return "Zyxa" in nlp.vocab.strings

    with ThreadPoolExecutor(1) as pool, nlp.memory_zone():
        nlp("Zyxa")
        is_still_there = pool.submit(visit)
        assert not has_entered.wait(0.1)
    assert not is_still_there.result()


@pytest.mark.slow
@pytest.mark.parametrize("owner", [lambda nlp: nlp, lambda nlp: nlp.vocab])
def test_the_own_tokenizers_special_cases_outlast_the_first_zone(owner):
    source, host = spacy.blank("en"), blank()
    source.add_pipe(NER).fit(corpus(source))
    host.add_pipe(NER, source=source)
    for _ in range(3):
        with owner(host).memory_zone():
            assert entities(doc := host(TEXT)) == FOUND
            assert host.get_pipe(NER).features(doc) == source.get_pipe(NER).features(source(TEXT))
