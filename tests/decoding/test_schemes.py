import re

import numpy as np
import pytest

from spacy_linclass.decoding.greedy import decode_greedily
from spacy_linclass.decoding.schemes import BIEWO, BIO, OUTSIDE, UNKNOWN, TagSet, trim_spaces

GRAMMAR = {BIO: r"(O |B-(\w) (I-\2 )*)*", BIEWO: r"(O |W-\w |B-(\w) (I-\2 )*E-\2 )*"}


@pytest.mark.parametrize(
    ("scheme", "expected"),
    [(BIO, "B-a B-a I-a I-a O B-b B-a I-a"), (BIEWO, "W-a B-a I-a E-a O W-b B-a E-a")],
)
def test_spans_to_tags_and_back_keep_adjacent_entities_apart(scheme, expected):
    types = np.array([0, 0, 0, 0, OUTSIDE, 1, 0, 0], dtype=np.int32)
    begins = np.array([1, 1, 0, 0, 0, 1, 1, 0], dtype=bool)
    tag_set = TagSet(scheme, ["a", "b"])
    tags = tag_set.encode(types, begins)
    assert " ".join(tag_set.names[tag] for tag in tags) == expected
    assert [part.tolist() for part in tag_set.decode(tags)] == [types.tolist(), begins.tolist()]


def test_unknown_stays_unknown():
    tags = TagSet(BIEWO, ["a"]).encode(np.array([UNKNOWN, OUTSIDE]), np.zeros(2, dtype=bool))
    assert tags.tolist() == [UNKNOWN, 0]


@pytest.mark.parametrize("scheme", [BIO, BIEWO])
@pytest.mark.parametrize("seed", range(10))
def test_any_scores_decode_to_a_legal_sequence(scheme, seed):
    rng = np.random.default_rng(seed)
    tag_set = TagSet(scheme, ["a", "b"])
    starts = np.sort(np.concatenate([[0, 0, 500, 500], rng.integers(0, 500, 60)]))
    is_space, is_closed = rng.random(500) < 0.3, rng.random(500) < 0.1
    scores = rng.normal(size=(500, len(tag_set.names))).astype(np.float32)
    tag_set.forbid(scores, is_space, is_closed, starts)
    tags = decode_greedily(scores, tag_set.transition_mask(), starts)
    assert tags.any() and not tags[is_closed].any()
    assert not tag_set.decode(tags)[1][is_space].any()
    for sequence in np.split(tags, starts):
        assert re.fullmatch(GRAMMAR[scheme], "".join(f"{tag_set.names[t]} " for t in sequence))


def test_greedy_decoding_follows_its_own_decisions_from_the_start_symbol():
    transitions = np.array([[0, 1], [1, 0], [0, 5]], dtype=np.float32)
    tags = decode_greedily(np.zeros((5, 2), dtype=np.float32), transitions, np.array([0, 3, 5]))
    assert tags.tolist() == [1, 0, 1, 1, 0]


def test_trimming_keeps_inner_space_and_drops_spans_of_space():
    is_space = np.array([c == "_" for c in "_a_b_" + "_" + "c" + "__d"])
    types = np.array([0] * 5 + [1] + [UNKNOWN] + [1] * 3, dtype=np.int32)
    begins = np.isin(np.arange(10), [0, 5, 7])
    types, begins = trim_spaces(types, begins, is_space)
    assert types.tolist() == [-1, 0, 0, 0, -1, -1, UNKNOWN, -1, -1, 1]
    assert np.flatnonzero(begins).tolist() == [1, 9]
