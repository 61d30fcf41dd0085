import numpy as np
import pytest

from spacy_linclass.teaching import encoder as encoding
from spacy_linclass.teaching.cache import cache_folder
from spacy_linclass.teaching.encoder import Encoder


def test_a_second_run_encodes_only_the_new_texts(encoded):
    first = Encoder("hub/encoder").texts(["a pear", "a dog", "a pear"])
    second = Encoder("hub/encoder").texts(["a dog", "a saw"])
    assert sorted(encoded) == ["a dog", "a pear", "a saw"]
    assert (first[1] == second[0]).all()


def test_what_is_cached_needs_no_model(encoded, monkeypatch):
    first = Encoder("hub/encoder").texts(["a pear"])
    monkeypatch.setattr(encoding, "_loaded", None)
    assert (Encoder("hub/encoder").texts(["a pear"]) == first).all()


def test_the_cache_holds_no_text(encoded):
    Encoder("hub/encoder").texts(["my secret pear"])
    [file] = cache_folder().iterdir()
    assert b"secret" not in file.read_bytes()


def test_other_weights_under_the_same_name_empty_the_cache(encoded, monkeypatch):
    before, model = Encoder("hub/encoder").texts(["a pear"]), encoding._loaded("", False)

    def negated(texts):
        return [(-states, offsets) for states, offsets in model(texts)]

    monkeypatch.setattr(encoding, "_loaded", lambda name, for_words: negated)
    assert (Encoder("hub/encoder").texts(["a pear", "a dog"])[0] == -before[0]).all()


def test_a_cache_that_cannot_be_written_is_only_a_warning(encoded):
    cache_folder().parent.write_text("a file in the way")
    with pytest.warns(UserWarning, match="cannot be kept"):
        assert np.linalg.norm(Encoder("hub/encoder").texts(["a pear"])) == pytest.approx(1)


def test_a_token_gets_the_mean_of_its_pieces_or_zeros(encoded, nlp):
    [rows] = Encoder("hub/encoder").words([nlp("pear , dog")])
    [(states, _)] = encoding._loaded("", True)(["pear dog"])
    assert rows == pytest.approx(np.array([states[0], 0 * states[0], states[1]]), abs=0.01)
