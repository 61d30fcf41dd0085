"""A saved model opens in every later release, and predicts the same.

Each folder holds a pipeline that one format version saved, and what it predicted then. They are
never made again. For a new version, `python -m tests.saved.test_old_models` adds a folder.
"""

import json
from pathlib import Path

import numpy as np
import pytest
import spacy

from spacy_linclass import DEFAULT_TEMPLATES, blank_pipeline, doc_from_row, read_inline
from spacy_linclass.linear.model_file import VERSION
from tests.toy import PROBE, ROOT, toy_docs

HERE = Path(__file__).parent
FEW = {"templates": ["lower[-1:1]", "shape[0]", "line_head[0]", "label[-1]"]}
SHORT = {"char_ngrams": [3, 3], "min_count": 3}
COMPONENTS = {
    "greedy": ("linclass_ner", {"templates": list(DEFAULT_TEMPLATES)}),
    "hmm": (
        "linclass_ner",
        FEW | {"learner": "naive_bayes", "decoder": "viterbi", "scheme": "bio"},
    ),
    "crf": (
        "linclass_ner",
        FEW | {"learner": "logistic", "decoder": "viterbi", "objective": "sequence"},
    ),
    "boundary": (
        "linclass_ner",
        {"templates": ["lower[-1]", "lower[0]", "shape[0]"], "decoder": "boundary"},
    ),
    "viterbi": ("linclass_ner", FEW | {"decoder": "viterbi", "vectors": True}),
    "textcat": ("linclass_textcat", SHORT | {"vectors": True}),
    "multilabel": ("linclass_textcat_multilabel", SHORT | {"learner": "perceptron"}),
}


def predictions(nlp, texts):
    """Each component alone: its labelled spans or its labels, each with its number."""
    result = {}
    for name, pipe in nlp.pipeline:
        for number, doc in enumerate(pipe.pipe(map(nlp.make_doc, texts))):
            found = {f"{e.label_} {e.start_char}-{e.end_char}": e._.confidence for e in doc.ents}
            result |= {f"{name} {number} {key}": value for key, value in (found | doc.cats).items()}
    return result


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_a_model_of_each_format_predicts_as_it_did_and_trains_on(version):
    folder = HERE / f"format-{version}"
    expected = json.loads((folder / "predictions.json").read_text("utf-8"))
    nlp = spacy.load(folder / "pipeline")
    assert predictions(nlp, expected["texts"]) == pytest.approx(expected["numbers"], abs=1e-4)
    assert nlp.get_pipe("greedy").get_weight("lower[0]=zoo", "W-location") == 5
    docs = sample_docs(nlp)[:4]
    for name in set(nlp.pipe_names) - {"crf"}:
        nlp.get_pipe(name).fit(docs, resume=True)
    assert predictions(nlp, expected["texts"]) != pytest.approx(expected["numbers"], abs=1e-4)


def test_every_kind_of_model_that_the_first_release_saved_with_its_defaults():
    """Each learner with each decoder and categorizer, some tuned, and one with a word list.

    That release's boundary models read bags past the edges of a text, unlike their training. Their
    numbers are those of its own decoder on the rows of training.
    """
    folder = HERE / "format-1-defaults"
    expected = json.loads((folder / "predictions.json").read_text("utf-8"))
    nlp = spacy.load(folder / "pipeline")
    assert predictions(nlp, expected["texts"]) == pytest.approx(expected["numbers"], abs=1e-4)
    for _, pipe in nlp.pipeline:
        assert all(0 < x <= 1 for x in pipe.confidence([nlp.make_doc(PROBE)]))
        before = pipe.to_bytes()
        assert pipe.fit(toy_docs(nlp, 20)[12:], resume=True).to_bytes() != before


def answers_to_rows(nlp, rows):
    result = {}
    for number, row in enumerate(rows):
        doc = nlp(doc_from_row(nlp, row))
        found = {f"{x.label_} {x.text}": x._.confidence for x in doc.spans["sc"]} | doc.cats
        found |= {name: nlp.get_pipe(name).confidence(doc) for name in ("sparse", "long")}
        result |= {f"{number} {key}": value for key, value in found.items()}
    return result


def test_nested_spans_sparse_weights_columns_and_chosen_settings_of_format_2():
    folder = HERE / "format-2-options"
    expected = json.loads((folder / "predictions.json").read_text("utf-8"))
    nlp = spacy.load(folder / "pipeline")
    assert answers_to_rows(nlp, expected["rows"]) == pytest.approx(expected["numbers"], abs=1e-4)
    assert nlp.get_pipe("sparse").model.support and nlp.get_pipe("long").chosen


def sample_docs(nlp):
    texts = read_inline(ROOT / "project" / "sample")[::8]
    docs = [text.to_doc(nlp) for text in texts]
    for number, doc in enumerate(docs):
        doc.cats = {"early": float(2 * number < len(docs)), "late": float(2 * number >= len(docs))}
    return docs


if __name__ == "__main__":
    folder = HERE / f"format-{VERSION}"
    folder.mkdir()
    nlp = blank_pipeline()
    for number, word in enumerate(["the", "at", "talk", "Hall", "pm", "will"]):
        nlp.vocab.set_vector(word, np.random.default_rng(number).normal(size=4).astype("f"))
    docs = sample_docs(nlp)
    for name, (factory, config) in COMPONENTS.items():
        alone = nlp.create_pipe(factory, config=config).fit(docs[::2], dev=docs)
        nlp.add_pipe(factory, name, config=config).from_bytes(alone.to_bytes())
    nlp.get_pipe("crf").compact()
    nlp.get_pipe("greedy").set_weight("lower[0]=zoo", "W-location", 5)
    nlp.to_disk(folder / "pipeline")
    texts = [doc.text for doc in docs[1::4]]
    content = {"texts": texts, "numbers": predictions(nlp, texts)}
    (folder / "predictions.json").write_text(json.dumps(content, indent=1) + "\n", "utf-8")
