"""Any label or name comes through spaCy's config unchanged."""

import json
import pickle
import warnings
from pathlib import Path

import pytest
import spacy
from spacy.training import Example

from spacy_linclass import add_components, fit_pipeline, save_pipeline
from tests.toy import tagged

LABELS = ["LOC:city", "LOC:land", "a=b", "a.b", "$", "$$5", "${x.y}", "#tag", ";x", " a b ", "[x]"]
LABELS += ["*", "50%", 'a"b', "a\nb", "é\\"]


def weights_of(labels):
    return {label: number + 2.0 for number, label in enumerate(labels)}


def docs_of(nlp, labels):
    return [
        tagged(nlp, f"w{i}", **{x: float(x == y) for x in labels}) for i, y in enumerate(labels)
    ]


def assert_survives(nlp, folder, setting, value):
    """In the model file, and in the config, from which `spacy train` would start afresh."""
    [name] = nlp.pipe_names
    for _ in range(2):
        nlp.to_disk(folder)
        nlp = spacy.load(folder)
        afresh = spacy.util.load_model_from_config(spacy.util.load_config(folder / "config.cfg"))
        for each in (nlp, afresh):
            assert getattr(each.get_pipe(name).estimator.settings, setting) == value


@pytest.mark.slow
@pytest.mark.parametrize("label", LABELS)
def test_a_label_survives_add_pipe(nlp, tmp_path, label):
    weights = weights_of([label, "plain"])
    nlp.add_pipe("linclass_textcat", config={"class_weights": weights}).fit(docs_of(nlp, weights))
    assert_survives(nlp, tmp_path, "class_weights", weights)


def test_labels_survive_add_components(nlp, tmp_path, categorizer_factory):
    weights = weights_of([*LABELS, "@user", "@misc"])
    docs = docs_of(nlp, weights)
    add_components(nlp, docs, factory=categorizer_factory, config={"class_weights": weights})
    fit_pipeline(nlp, docs)
    save_pipeline(nlp, tmp_path)
    assert_survives(spacy.load(tmp_path), tmp_path, "class_weights", weights)


def test_labels_survive_initializing_pickling_and_sourcing(nlp, tmp_path):
    weights = weights_of(LABELS)
    nlp.add_pipe("linclass_textcat", config={"class_weights": weights})
    nlp.initialize(lambda: [Example(doc, doc) for doc in docs_of(nlp, weights)])
    app = spacy.blank("en")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        app.add_pipe("linclass_textcat", source=pickle.loads(pickle.dumps(nlp)))
    assert_survives(app, tmp_path, "class_weights", weights)


@pytest.mark.parametrize("name", ["a:b", "a$b", "#a", "@a", "a.b"])
def test_the_name_and_the_path_of_a_word_list_survive(nlp, docs, tmp_path, name):
    (file := tmp_path / "US$ rooms.txt").write_text("Oak Hall\n")
    lists = {name: str(file), "x = [y]": str(file)}
    config = {"word_lists": lists, "templates": [f"list.{name}[0]"], "epochs": 1}
    add_components(nlp, docs, factory="ner", config=config)
    fit_pipeline(nlp, docs)
    assert_survives(nlp, tmp_path / "model", "word_lists", lists)


def test_plain_labels_and_registered_functions_stay_as_they_are(nlp, docs):
    spacy.registry.misc.register("tests.class_weights", func=lambda: {"a:b": 2})
    for given, meant in [({"a b": 2},) * 2, ({"@misc": "tests.class_weights"}, {"a:b": 2})]:
        add_components(nlp, docs, factory="textcat", config={"class_weights": given})
        assert nlp.config["components"]["linclass_textcat"]["class_weights"] == given
        assert nlp.remove_pipe("linclass_textcat")[1].estimator.settings.class_weights == meant


def test_a_list_must_hold_pairs(nlp):
    with pytest.raises(ValueError, match="pairs of a name and its value"):
        nlp.add_pipe("linclass_textcat", config={"class_weights": [["a", 1, 2]]})


def test_any_label_may_have_a_weight(linclass):
    Path("a.csv").write_text("text,label\nOslo,LOC:city\nAnn,@who\nten,$=#\n")
    weights = {"LOC:city": 2, "@who": 3, "$=#": 4}
    linclass("train a.csv m --set", f"class_weights={json.dumps(weights)}")
    assert spacy.load("m").get_pipe("linclass_textcat").estimator.settings.class_weights == weights
