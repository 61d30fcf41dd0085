import random
import re

import numpy as np
import pytest

from spacy_linclass.decoding.boundaries import boundary_types, scan_boundaries
from spacy_linclass.decoding.greedy import decode_greedily
from spacy_linclass.decoding.schemes import BIEWO, BIO, TagSet
from spacy_linclass.decoding.spans import UNKNOWN, Spans
from tests.random_input import LABELS, random_spans, seeds

GRAMMAR = {BIO: r"(O |B-(\w) (I-\2 )*)*", BIEWO: r"(O |W-\w |B-(\w) (I-\2 )*E-\2 )*"}


@pytest.mark.parametrize(
    ("scheme", "expected"),
    [(BIO, "B-a B-a I-a I-a O B-b B-a I-a"), (BIEWO, "W-a B-a I-a E-a O W-b B-a E-a")],
)
def test_spans_to_tags_and_back_keep_adjacent_entities_apart(scheme, expected):
    spans = {(0, 1, 0), (1, 4, 0), (5, 6, 1), (6, 8, 0)}
    tag_set = TagSet(scheme, ["a", "b"])
    tags = tag_set.encode(Spans.of(spans), np.ones(8, dtype=bool))
    assert " ".join(tag_set.names[tag] for tag in tags) == expected
    assert tag_set.decode(tags).as_set() == spans


def test_unknown_stays_unknown():
    tags = TagSet(BIEWO, ["a"]).encode(Spans.of([]), np.array([False, True]))
    assert tags.tolist() == [UNKNOWN, 0]


@pytest.mark.parametrize("scheme", [BIO, BIEWO])
@pytest.mark.parametrize("seed", range(10))
def test_any_scores_decode_to_a_legal_sequence(scheme, seed):
    rng = np.random.default_rng(seed)
    tag_set = TagSet(scheme, ["a", "b"])
    starts = np.sort(np.concatenate([[0, 0, 500, 500], rng.integers(0, 500, 60)]))
    is_space, is_blocked = rng.random(500) < 0.3, rng.random(500) < 0.1
    scores = rng.normal(size=(500, len(tag_set.names))).astype(np.float32)
    tag_set.forbid(scores, is_space, is_blocked, starts)
    tags = decode_greedily(scores, tag_set.transition_mask(), starts)
    assert tags.any() and not tags[is_blocked].any()
    assert not is_space[tag_set.decode(tags).starts].any()
    for sequence in np.split(tags, starts):
        assert re.fullmatch(GRAMMAR[scheme], "".join(f"{tag_set.names[t]} " for t in sequence))


def test_greedy_decoding_follows_its_own_decisions_from_the_start_symbol():
    transitions = np.array([[0, 1], [1, 0], [0, 5]], dtype=np.float32)
    tags = decode_greedily(np.zeros((5, 2), dtype=np.float32), transitions, np.array([0, 3, 5]))
    assert tags.tolist() == [1, 0, 1, 1, 0]


def test_trimming_keeps_inner_space_and_drops_spans_of_space():
    is_space = np.array([c == "_" for c in "_a_b_" + "_" + "c" + "__d"])
    spans = Spans.of([(0, 5, 0), (5, 6, 1), (7, 10, 1)])
    assert spans.trimmed(is_space).as_set() == {(1, 4, 0), (9, 10, 1)}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@seeds
def test_spans_to_tags_to_spans(seed):
    rng = random.Random(seed)
    for n in range(1, 40):
        spans = {(first, last + 1, label) for first, last, label in random_spans(rng, n)}
        starts, nowhere = np.array([0, n]), np.zeros(n, dtype=bool)
        for tag_set in (TagSet(BIEWO, LABELS), TagSet(BIO, LABELS)):
            tags = tag_set.encode(Spans.of(spans), ~nowhere)
            assert tag_set.decode(tags).as_set() == spans
            assert not tag_set.transition_mask()[np.append(-1, tags[:-1]), tags].any()
        types = boundary_types(Spans.of(spans), ~nowhere, starts)
        edges = types[:, None] == np.arange(len(LABELS))[:, None]
        assert scan_boundaries(2.0 * edges - 1, nowhere, nowhere, starts).as_set() == spans
