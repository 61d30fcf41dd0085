"""With a real encoder, which is downloaded. `make test-teach` installs what they need."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from spacy_linclass.teaching.encoder import Encoder
from tests.teaching.school import marked, score, tickets, write_table

transformers = pytest.importorskip("transformers", reason="`make test-teach` runs these")
pytestmark = pytest.mark.slow
MINILM = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("encoder")
    for kind in (transformers.AutoTokenizer, transformers.AutoModel):
        kind.from_pretrained(MINILM).save_pretrained(path)
    return path


def test_it_teaches_categories_from_their_names(linclass):
    write_table("none.csv", [(text,) for text, _ in tickets(300)], header=["text"])
    write_table("test.csv", tickets(90, seed=1))
    Path("labels.txt").write_text("fruit\nanimal\nhand_tool\n")
    linclass(f"train none.csv model --teacher {MINILM} --labels labels.txt")
    assert score(linclass, "model") > 0.75


def test_it_teaches_entities_from_its_folder(linclass, folder):
    Path("few.jsonl").write_text("".join(marked(text) for text, _ in tickets(24)))
    Path("test.jsonl").write_text("".join(marked(text) for text, _ in tickets(90, seed=1)))
    write_table("none.csv", [(text,) for text, _ in tickets(300, seed=2)], header=["text"])
    linclass(f"train few.jsonl model --teacher {folder} --unlabelled none.csv")
    linclass("train few.jsonl alone")
    assert score(linclass, "model", "test.jsonl") > score(linclass, "alone", "test.jsonl") + 0.1


def test_a_long_text_is_read_to_its_end(nlp):
    start, encoder = "The meeting went on. " * 300, Encoder(MINILM)
    pears, wolves = start + "Pears are sweet. " * 200, start + "Wolves howl. " * 200
    *texts, fruit = encoder.texts([pears, wolves, "pears"])
    assert texts[0] @ fruit > texts[1] @ fruit + 0.1
    [rows] = encoder.words([doc := nlp(pears)])
    assert len(rows) == len(doc) and np.abs(rows).sum(axis=1).all()


def test_a_vector_does_not_depend_on_its_batch(folder):
    alone = Encoder(MINILM).texts(["a pear"])
    among = Encoder(str(folder)).texts(["", "a pear", "a much longer text about a dog " * 5])
    assert among[1] == pytest.approx(alone[0], abs=0.002)


def test_a_models_own_code_is_never_run(folder, tmp_path):
    own = Path(shutil.copytree(folder, tmp_path / "own"))
    (own / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    classes = {"AutoConfig": "custom.Config", "AutoModel": "custom.Model"}
    (own / "config.json").write_text(json.dumps({"model_type": "custom", "auto_map": classes}))
    with pytest.raises(ValueError, match="cannot be loaded as an encoder"):
        Encoder(str(own)).texts(["a pear"])
    assert not (tmp_path / "ran").exists()


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(ValueError, match=f"{tmp_path.name} cannot be loaded as an encoder"):
        Encoder(str(tmp_path)).texts(["a pear"])
