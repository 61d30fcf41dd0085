"""What a new pipeline lacks of the earlier one is kept, and nothing else is."""

import os
from pathlib import Path

import numpy as np
import pytest
import spacy

from tests.storage.disk import snapshot

ADDITIONS = {
    "the word vectors": lambda nlp: nlp.vocab.set_vector("golf", np.ones(4, "f")),
    "the lookup tables": lambda nlp: nlp.vocab.lookups.add_table("clusters", {"golf": "01"}),
    "the tokenizer's own rules": lambda nlp: nlp.tokenizer.add_special_case(
        "ab", [{"ORTH": "a"}, {"ORTH": "b"}]
    ),
    "the meta's author": lambda nlp: nlp.meta.update(author="Ann"),
}


def contents(folder):
    return {path.relative_to(folder): data for path, data in snapshot(folder).items()}


def with_ruler(folder, pattern):
    nlp = spacy.blank("xx")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "GAME", "pattern": pattern}])
    nlp.to_disk(folder)
    return nlp


@pytest.mark.parametrize("what", ADDITIONS)
def test_a_pipeline_without_components_is_kept(linclass, what):
    ADDITIONS[what](nlp := spacy.blank("xx"))
    nlp.to_disk("m")
    before = contents("m")
    assert f"does not keep {what}. " in linclass("train tickets.csv m --lang xx").err
    assert contents("m/previous-1") == before


@pytest.mark.slow
def test_nothing_is_kept_that_the_new_pipeline_has(linclass):
    nlp = with_ruler("m", "golf")
    nlp.add_pipe("ner").add_label("X")
    nlp.get_pipe("ner").initialize(lambda: [spacy.training.Example(*[nlp.make_doc("a")] * 2)])
    for add in ADDITIONS.values():
        add(nlp)
    nlp.to_disk("m")
    linclass("train tickets.csv m --base m")
    linclass("train tickets.csv m --resume")
    for _ in range(2):
        linclass("train tickets.csv with-vectors --vectors m")
    assert not list(Path().glob("*/previous-*"))
    assert "does not keep the word vectors" in linclass("train tickets.csv with-vectors").err


def test_a_component_of_the_same_name_may_hold_something_else(linclass):
    with_ruler("m", "golf"), with_ruler("other", "judo")
    assert "the earlier entity_ruler" in linclass("train tickets.csv m --base other").err
    assert spacy.load("m/previous-1").get_pipe("entity_ruler").patterns[0]["pattern"] == "golf"


def test_compaction_keeps_the_full_model(linclass):
    linclass("train tickets.csv m --lang xx")
    full = contents("m")
    for drop in ("0.01", "0.2"):
        linclass("compact m small --drop", drop)
    assert not Path("small/previous-1").exists()
    assert "does not keep the full model of linclass_textcat" in linclass("compact m m").err
    assert contents("m/previous-1") == full
    assert spacy.load("m").get_pipe("linclass_textcat").model.is_compact
    assert "small/previous-1" in linclass("compact small small --drop 0.5").err


@pytest.mark.parametrize(
    "arguments", ["mails mails/m", "mails link/new/m", "tickets.csv mails/m --dev mails", ". m"]
)
def test_a_pipeline_is_not_saved_among_its_data(linclass, arguments):
    os.symlink("mails", "link")
    before = snapshot()
    assert "would be read as data" in linclass(f"train {arguments}", fails=True).err
    assert snapshot() == before


@pytest.mark.slow
def test_a_hidden_folder_among_the_data_does_no_harm(linclass):
    for _ in range(2):
        assert "Read 60 documents" in linclass("train mails mails/.m").err
