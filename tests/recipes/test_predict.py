"""The way without Docs gives what the way with them gives."""

import io
import json
import os
import random
import sys
import warnings
from pathlib import Path

import pytest

import spacy_linclass as linclass
from spacy_linclass.data.origin import Origin
from spacy_linclass.display.prediction_tables import as_csv
from spacy_linclass.display.predictions import Extras, as_jsonl
from spacy_linclass.formats.rows import columnwise
from spacy_linclass.recipes import predict as recipe
from tests.toy import PROBE, noisy_docs

TEXTS = [
    "ba de fi",
    "BA ba  ba zzz zzz qq zzz qq",
    "wholly unknown",
    "=1+1",
    "日本 é",
    "?",
    " ",
    PROBE,
    f"{PROBE} {PROBE} or 9 am",
]


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setattr(recipe, "TEXTS_PER_BATCH", 3)
    path = tmp_path / "new.jsonl"
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in TEXTS))
    return path


@pytest.mark.parametrize("writer", [as_csv, as_jsonl])
def test_the_output_is_the_same_with_docs_and_without(nlp, docs, factory, file, writer):
    nlp.add_pipe(factory).fit(docs if factory == "linclass_ner" else noisy_docs(nlp, 300))
    fast, slow = (
        list(recipe.predict(nlp, file, linclass.ReadOptions(), 0.3, needs_docs=x))
        for x in (False, True)
    )
    assert not any(batch.docs for batch in fast) and slow[0].docs
    assert [*writer(nlp, fast, Extras(top=2))] == [*writer(nlp, slow, Extras(top=2))]


@pytest.mark.parametrize("weighting", ["tfidf", "counts", "binary"])
def test_the_fused_confidence_is_that_of_the_counted_rows(nlp, weighting):
    pipe = nlp.add_pipe("linclass_textcat", config={"weighting": weighting})
    pipe.fit(noisy_docs(nlp, 300))
    many_unknown = " ".join(f"ba w{i} w{i // 2}" for i in range(3000))
    docs = list(map(nlp.make_doc, [*TEXTS, many_unknown, *TEXTS]))
    fused = [*pipe.confidence(docs[:3]), *pipe.confidence(docs[3:])]
    pipe.estimator.vectorizer.reads_words_alone = False
    assert fused == pytest.approx(pipe.confidence(docs), abs=1e-5)
    assert len(set(fused)) > 2


def test_a_text_past_the_limit_is_refused_without_docs_too(nlp, docs, file):
    nlp.add_pipe("linclass_textcat").fit(docs)
    nlp.max_length = 10
    with pytest.raises(ValueError, match="line 2: the text has 27 characters"):
        recipe.predict(nlp, file, linclass.ReadOptions())


@pytest.mark.skipif(sys.platform == "win32", reason="it cannot tell whether a pipe is empty")
def test_a_pipe_that_pauses_gets_its_answers(nlp, docs, monkeypatch):
    nlp.add_pipe("linclass_textcat").fit(docs)
    out, into = os.pipe()
    os.set_blocking(out, False)  # so that reading on would end the input, and not hang
    with open(into, "wb", buffering=0) as pipe, open(out, "rb") as stream:
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(stream))
        pipe.write(b"golf\n")
        batches = recipe.predict(nlp, Path("-"), linclass.ReadOptions(format="text", lines=True))
        assert next(batches).answers[0].labels == [["sport"]]
        pipe.write(b"opera\n")
        assert next(batches).answers[0].labels == [["arts"]]


CELLS = ["golf", " opera ", '"a, b"', '"two\nlines"', '"say ""hi"""', '5" disk', "7"]
ODD_CELLS = ["", "text", '"open', 'shut"', '"a"b', "a,b", "a\tb", "\n", '" "']


@pytest.mark.parametrize("delimiter", [",", "\t"])
@pytest.mark.parametrize("header", ["id,text", "text,day", "text"])
def test_reading_by_columns_gives_what_reading_by_rows_does(
    nlp, docs, tmp_path, monkeypatch, header, delimiter
):
    def read(needs_cells):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            batches = list(recipe.predict(nlp, path, options, needs_cells=needs_cells))
        rows = [row for x in batches for row in zip(x.ids, x.texts, strict=True)]
        return rows, [str(each.message) for each in caught]

    nlp.add_pipe("linclass_textcat").fit(docs)
    monkeypatch.setattr(recipe, "TEXTS_PER_BATCH", 2)
    made = []
    monkeypatch.setattr(columnwise, "Origin", lambda *x: made.append(x) or Origin(*x))
    path, names, rng = tmp_path / "new.csv", header.split(","), random.Random(0)
    options = linclass.ReadOptions(format="csv", delimiter=delimiter, header=True)
    for _ in range(40):
        rows = [names, *[["golf"] * len(names)] * 30]
        rows += [rng.choices(CELLS * 8 + ODD_CELLS, k=len(names)) for _ in range(12)]
        path.write_text("".join(delimiter.join(row) + "\n" for row in rows))
        assert read(needs_cells=False) == read(needs_cells=True)
    assert made or "id" in names


def test_any_number_of_threads_gives_one_output(nlp, docs, factory, file):
    nlp.add_pipe(factory).fit(docs)
    file.write_text(file.read_text() * 20)
    one, four = (recipe.predict(nlp, file, linclass.ReadOptions(), threads=n) for n in (1, 4))
    assert [*as_jsonl(nlp, one, Extras())] == [*as_jsonl(nlp, four, Extras())]


def test_no_cats_leaves_the_rest_as_it_is(linclass):
    linclass("train tickets.csv model")
    full = json.loads(linclass("predict model", stdin="golf\n").out)
    del full["cats"]
    assert json.loads(linclass("predict model --no-cats", stdin="golf\n").out) == full
