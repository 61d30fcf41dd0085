"""Compaction, threads, limits, and what happens when training goes wrong."""

import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from spacy_linclass import evaluate, read_docs
from spacy_linclass.features.tokens import lexicon
from spacy_linclass.linear import limits, model_file
from spacy_linclass.linear.feature_table import FeatureTable, KeyedRows
from spacy_linclass.pipeline import counted_docs
from spacy_linclass.training.compaction import without_smallest
from tests.toy import PROBE, ROOT, answers, assert_learned, blank, examples_of, noisy_docs


def test_the_smallest_weights_go_first_and_exact_rows_stay():
    matrix = np.array([[0.1, 0], [3, 0], [-4, 1], [0, 12]], dtype=np.float32)
    is_exact = np.array([True, False, False, False])
    result = without_smallest(matrix, is_exact, 0.1, centred=False)  # 1 + 9 is under 170 / 10
    np.testing.assert_array_equal(result[1:], [[0, 0], [-4, 0], [0, 12]])
    assert result[0, 0] == matrix[0, 0]


def test_a_compact_model_is_smaller_and_still_predicts_and_explains(nlp, docs, factory, learner):
    pipe = nlp.add_pipe(factory, config={"learner": learner}).fit(docs)
    pipe.set_weight("bias", pipe.outputs[-1], 1e-3)
    size = len(pipe.to_bytes())
    small = pipe.compact().to_bytes()
    loaded = blank()
    twin = loaded.add_pipe(factory).from_bytes(small)
    doc = loaded(PROBE)
    assert len(small) < 0.8 * size and answers(doc) == answers(nlp(PROBE))
    assert twin.get_weight("bias", pipe.outputs[-1]) == pytest.approx(1e-3)
    assert_learned(doc, factory)
    why = twin.explain(doc, 5) if factory == "linclass_ner" else twin.explain(doc)
    assert sum(each.amount for each in why.contributions) == pytest.approx(why.lead, abs=1e-4)


def test_a_compact_model_refuses_to_go_on_but_can_start_afresh(nlp, docs, factory):
    pipe = nlp.add_pipe(factory).fit(docs[:30]).compact()
    saved = pipe.to_bytes()
    for attempt in (
        lambda: pipe.fit(docs, resume=True),
        lambda: pipe.update(examples_of(nlp, docs)),
        lambda: pipe.add_label("new"),
    ):
        with pytest.raises(ValueError, match="compacted model has no training state"):
            attempt()
        assert pipe.to_bytes() == saved
    assert_learned(pipe.fit(docs)(nlp.make_doc(PROBE)), factory)


@pytest.mark.filterwarnings("ignore:.*token edges")
def test_the_compact_seminar_tagger_is_small_and_as_good(data, nlp, tmp_path):
    docs = read_docs(data / "cmu-seminars", nlp)
    tagger = nlp.add_pipe("linclass_ner").fit([d for i, d in enumerate(docs) if i % 5])
    before = evaluate(nlp, docs[::5])["ents"].overall["f"]
    tagger.compact()
    nlp.to_disk(tmp_path)
    assert evaluate(nlp, docs[::5])["ents"].overall["f"] >= before - 0.002
    assert sum(file.stat().st_size for file in tmp_path.rglob("*") if file.is_file()) < 2e6


def test_threads_share_a_component(nlp, docs, factory, monkeypatch):
    monkeypatch.setattr(lexicon, "CAPACITY", 2000)  # so that it is replaced under their feet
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
    assert list(map(answers, found)) == [answers(nlp(text)) for text in texts]


def test_a_table_past_the_limit_is_refused_with_advice(nlp, docs, factory, monkeypatch):
    pipe = nlp.add_pipe(factory).fit(docs)
    saved = pipe.to_bytes()
    monkeypatch.setattr(limits, "MAX_CELLS", 500)
    with pytest.raises(ValueError, match=r"features by \d outputs.*limit is 500.*fewer features"):
        pipe.fit(docs[:3])
    with pytest.raises(ValueError, match=r"documents or tokens by.*smaller batches"):
        pipe.fit(docs * 6)
    monkeypatch.undo()
    assert pipe.to_bytes() == saved


def test_labels_past_the_limit_are_refused(nlp, factory):
    pipe = nlp.add_pipe(factory)
    limit = 250 if factory == "linclass_ner" else 10_000
    doc = nlp.make_doc("x " * (limit + 1))
    doc.ents = [(f"L{i}", i, i + 1) for i in range(limit + 1)]
    doc.cats = {f"L{i}": float(not i) for i in range(limit + 1)}
    with pytest.raises(ValueError, match=f"the limit is {limit:,}"):
        pipe.fit([doc])


def test_a_stream_grows_neither_the_model_nor_its_fingerprints_for_ever(nlp, monkeypatch):
    monkeypatch.setattr(counted_docs, "CAPACITY", 100)
    config = {"learner": "naive_bayes", "max_features": 1000}
    pipe = nlp.add_pipe("linclass_textcat", config=config)
    sizes = []
    with pytest.warns(UserWarning, match="takes no new ones") as caught:
        for seed in range(5):
            pipe.update(examples_of(nlp, noisy_docs(nlp, 100, seed)))
            sizes.append((len(pipe.model.features), len(pipe._counted.to_bytes())))
    assert len(set(sizes)) == 1 and len(caught) == 1
    assert pipe.model.trainer.state().tables["counts"][0].sum() == 500


@pytest.mark.parametrize("block", ["SVM", "Logistic"])
@pytest.mark.parametrize("rate", [1e14, 1e38, 1e300])
def test_diverging_weights_are_an_error_with_advice(nlp, docs, factory, block, rate):
    learner = {"@misc": f"spacy_linclass.{block}.v1", "learn_rate": rate, "l2": 0}
    pipe = nlp.add_pipe(factory, config={"learner": learner})
    with pytest.raises(ValueError, match=r"diverged\. Lower the learner's `learn_rate`"):
        pipe.fit(docs)
    with pytest.raises(ValueError, match="diverged"):
        pipe.update(examples_of(nlp, docs))
        nlp(PROBE)


def test_a_huge_number_for_a_flag_in_a_model_file_counts_as_true(nlp, docs):
    tagger = nlp.add_pipe("linclass_ner", config={"decoder": "boundary", "no_tag": True}).fit(docs)
    content = model_file.load(tagger.to_bytes())
    content["settings"]["no_tag"] = 2**62
    assert_learned(tagger.from_bytes(model_file.dump(content))(nlp.make_doc(PROBE)), "linclass_ner")


def test_huge_weights_give_no_nan_in_an_memm(nlp, docs):
    tagger = nlp.add_pipe("linclass_ner", config={"learner": "logistic", "decoder": "viterbi"})
    tagger.fit(docs).set_weight("label[-1]=B-time", "E-time", 1e6)
    tagger.set_weight("lower[0]=4", "B-time", 1e6)
    assert [0 <= entity._.confidence <= 1 for entity in nlp(PROBE).ents if entity.start == 5] == [
        True
    ]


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


def test_an_interrupted_save_leaves_the_earlier_file_whole(nlp, docs, tmp_path, monkeypatch):
    tagger = nlp.add_pipe("linclass_ner").fit(docs[:9])
    tagger.to_disk(tmp_path)
    earlier, write_bytes = tagger.to_bytes(), Path.write_bytes

    def write_half(path, data):
        write_bytes(path, data[: len(data) // 2])
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "write_bytes", write_half)
    with pytest.raises(KeyboardInterrupt):
        tagger.fit(docs).to_disk(tmp_path)
    assert tagger.from_disk(tmp_path).to_bytes() == earlier


def test_a_table_that_is_interrupted_while_naming_features_stays_whole():
    def interrupt(positions):
        raise KeyboardInterrupt

    table = FeatureTable()
    with pytest.raises(KeyboardInterrupt):
        table.add(KeyedRows(np.array([0, 2]), np.array([5, 6], dtype=np.uint64), interrupt))
    assert len(table) == len(table.names) == 1


@pytest.mark.parametrize("setting", ["seed", "min_count"])
def test_a_number_that_the_model_file_cannot_hold_is_refused_before_training(nlp, setting):
    with pytest.raises(ValueError, match=f"`{setting}` must be a number"):
        nlp.add_pipe("linclass_textcat", config={setting: 2**62})
