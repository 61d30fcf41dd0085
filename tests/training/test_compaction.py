"""A smaller model that only predicts."""

from pathlib import Path

import numpy as np
import pytest
import spacy

from spacy_linclass import evaluate, read_docs
from spacy_linclass.training.compaction import without_smallest
from tests.toy import PROBE, answers, assert_learned, blank, examples_of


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


def test_compacting_a_pipeline(linclass):
    linclass("train mails model")
    linclass("compact model small")
    sizes = [Path(name, "linclass_ner", "model").stat().st_size for name in ("model", "small")]
    assert sizes[1] < 0.7 * sizes[0]
    assert_learned(spacy.load("small")(PROBE), "linclass_ner")
