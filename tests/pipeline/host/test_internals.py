"""What `pipeline/host/internals.py` assumes of spaCy. If one fails, spaCy has changed."""

import pickle

import spacy
from spacy.language import FactoryMeta, Language
from spacy.tokens import Span

from spacy_linclass.pipeline.host.internals import (
    calling_pipeline,
    extension_key,
    rewrite_components,
    set_pipe_meta,
)


class Probe:
    """Notes who assigns its name."""

    def __init__(self):
        self.namers = []
        self.name = "unnamed"

    def __setattr__(self, attribute, value):
        super().__setattr__(attribute, value)
        if attribute == "name":
            self.namers.append(calling_pipeline())


@Language.factory("probe", default_config={"word": "as given"})
def make_probe(nlp, name, word):
    return Probe()


def test_a_pipeline_names_a_component_that_it_makes_or_sources():
    source, host = spacy.blank("en"), spacy.blank("en")
    probe = source.add_pipe("probe")
    assert probe.namers[0] is None and set(probe.namers[1:]) == {source}
    host.add_pipe("probe", source=source)
    assert probe.namers[-1] is host


def test_one_component_can_have_its_own_meta():
    nlp = spacy.blank("en")
    nlp.add_pipe("probe", "changed"), nlp.add_pipe("probe", "unchanged")
    meta = FactoryMeta("probe", assigns=["doc.spans"], default_score_weights={"own_f": 1.0})
    set_pipe_meta(nlp, "changed", meta)
    summary = nlp.analyze_pipes()["summary"]
    assert [summary[name]["assigns"] for name in nlp.pipe_names] == [["doc.spans"], []]
    assert nlp.config["training"]["score_weights"] == {"own_f": 1.0}


def shouted(block):
    return block | {"word": block["word"].upper()}


def test_the_config_is_rewritten_whenever_it_is_read():
    nlp = spacy.blank("en")
    rewrite_components(nlp, shouted)
    nlp.add_pipe("probe")
    assert 'word = "AS GIVEN"' in nlp.config.to_str()
    assert 'word = "AS GIVEN"' in pickle.loads(pickle.dumps(nlp)).config.to_str()


def test_an_extension_is_kept_under_its_characters():
    Span.set_extension("probed", default=None, force=True)
    doc = spacy.blank("en")("one two three")
    doc.user_data[extension_key("probed", 4, 7)] = 0.5
    assert [doc[1:2]._.probed, doc[1:3]._.probed] == [0.5, None]
