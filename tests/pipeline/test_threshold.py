"""Setting the threshold of a trained component."""

import numpy as np
import pytest

from tests.toy import PROBE, PROBE_ENTITIES, blank, entities, reloaded


@pytest.mark.parametrize("factory", ["linclass_ner", "linclass_textcat_multilabel"])
def test_it_is_checked_saved_and_can_be_taken_back(nlp, docs, factory, tmp_path):
    pipe = nlp.add_pipe(factory, name="ours").fit(docs)
    fitted, pipe.threshold = pipe.threshold, np.float32(0.75)
    for bad in (-0.1, 80, "high", float("nan")):
        with pytest.raises(ValueError, match="`threshold` must be a number from 0 up to 1"):
            pipe.threshold = bad
    loaded = reloaded(nlp, tmp_path / "set")
    assert loaded.get_pipe("ours").threshold == pipe.threshold == 0.75 != fitted
    loaded.get_pipe("ours").threshold = None
    assert loaded.get_pipe("ours").threshold == fitted
    assert reloaded(loaded, tmp_path / "unset").get_pipe("ours").threshold == fitted


def test_a_sourced_tagger_obeys_it_and_its_host_saves_it(nlp, docs, tmp_path):
    nlp.add_pipe("linclass_ner").fit(docs)
    host = blank()
    tagger = host.add_pipe("linclass_ner", name="guest", source=nlp)
    assert entities(host(PROBE)) == PROBE_ENTITIES
    tagger.threshold = 1
    assert not host(PROBE).ents and not reloaded(host, tmp_path)(PROBE).ents
