"""One contract for both components: running a trained pipeline."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from spacy.tokens import Doc

from spacy_linclass.features.documents import fused
from spacy_linclass.features.tokens import lexicon
from tests.toy import COMPONENTS, PROBE, SUBJECTS, answers, assert_learned, blank, run_python

PROCESSES = """
import multiprocessing, sys
import spacy

if __name__ == "__main__":
    multiprocessing.set_start_method(sys.argv[2])
    nlp = spacy.load(sys.argv[1])
    texts = [f"A talk on golf at {n} pm in Oak Hall" for n in range(9)]
    one, two = ([d.to_json() for d in nlp.pipe(texts, n_process=n, batch_size=2)] for n in (1, 2))
    assert one == two and one[0]["ents"] and one[0]["cats"]
"""


@pytest.fixture
def trained(nlp, docs):
    for factory in COMPONENTS:
        nlp.add_pipe(factory).fit(docs)
        assert_learned(nlp(PROBE), factory)
    return nlp


@pytest.mark.parametrize("initialize", [False, True])
def test_an_untrained_component_says_how_to_train_it(nlp, factory, initialize):
    nlp.add_pipe(factory)
    if initialize:
        nlp.initialize()
    for run in (nlp, lambda text: list(nlp.pipe([text]))):
        with pytest.raises(ValueError, match=r"not trained.*\.fit\(examples\).*spacy train"):
            run("text")


def test_an_empty_text_gets_every_label_and_no_entity(trained):
    doc = trained("")
    assert set(doc.cats) == set(SUBJECTS) and doc.ents == ()


def test_batches_give_what_single_documents_give(trained, docs):
    texts = ["", *(doc.text for doc in docs), " ", PROBE * 1000, "\0\u2028🙂", ""]
    expected = [answers(trained(text)) for text in texts]
    assert [answers(doc) for doc in trained.pipe(texts, batch_size=7)] == expected


def test_the_error_handler_gets_only_the_failing_document(nlp, docs):
    def with_lemmas(doc):
        return Doc(nlp.vocab, [t.text for t in doc], lemmas=[t.lower_ for t in doc])

    training = [with_lemmas(doc) for doc in docs]
    for copy, doc in zip(training, docs, strict=True):
        copy.cats = doc.cats
    pipe = nlp.add_pipe("linclass_textcat", config={"attribute": "lemma"}).fit(training)
    failed = []
    pipe.set_error_handler(lambda name, component, batch, error: failed.extend(batch))
    good, bad = with_lemmas(docs[0]), nlp.make_doc("no lemmas")
    assert list(pipe.pipe([good, bad, good])) == [good, good]
    assert failed == [bad]


def test_memory_zone(trained, tmp_path):
    trained.to_disk(tmp_path)
    trained.from_disk(tmp_path)
    texts = [f"{PROBE} with Zyx{letter}" for letter in "abc"]
    results = []
    for _ in range(2):
        with trained.memory_zone():
            results.append([answers(doc) for doc in trained.pipe(texts)])
    assert "Zyxa" not in trained.vocab.strings
    assert results[0] == results[1] == [answers(trained(text)) for text in texts]


def test_threads_share_a_component(trained):
    def run(doc):
        for _, pipe in trained.pipeline:
            pipe(doc)
        return answers(doc)

    texts = [f"{PROBE} {n} w{'x' * n}" for n in range(200)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(run, [trained.make_doc(text) for text in texts]))
    assert results == [answers(trained(text)) for text in texts]


@pytest.mark.slow
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_two_processes_with_no_import_of_ours(trained, tmp_path, method):
    trained.to_disk(tmp_path / "model")
    (tmp_path / "program.py").write_text(PROCESSES)
    run_python(tmp_path / "program.py", tmp_path / "model", method, timeout=120)


@pytest.mark.slow
def test_threads_share_a_component_whose_cache_is_replaced(nlp, docs, factory, monkeypatch):
    # So that the tagger's cache, and the categorizers', is replaced under their feet.
    monkeypatch.setattr(lexicon, "CAPACITY", 2000)
    monkeypatch.setattr(fused, "CAPACITY", 200)
    pipe = nlp.add_pipe(factory).fit(docs)
    texts = [f"{PROBE} new{chr(0x4E00 + i)} {i}" for i in range(1500)]
    shared = blank().add_pipe(factory).from_bytes(pipe.to_bytes())
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as threads:
            found = list(threads.map(shared, list(map(nlp.make_doc, texts))))
    finally:
        sys.setswitchinterval(interval)
    assert_learned(found[-1], factory)
    assert list(map(answers, found)) == [answers(nlp(text)) for text in texts]
