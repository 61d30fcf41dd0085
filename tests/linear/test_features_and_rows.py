import pickle

import numpy as np
import pytest

from spacy_linclass.linear.feature_table import FeatureTable, KeyedRows
from spacy_linclass.linear.hashing import feature_key, hash_text
from spacy_linclass.linear.index import Index
from spacy_linclass.linear.pooling import count_features, side_by_side
from spacy_linclass.linear.rows import Rows, pick_rows, stack_rows
from tests.reference import dense, sparse


def test_the_hash_is_pinned_because_saved_models_hold_it():
    assert hash_text("") == 0xF7E27BEADF4196A5
    assert hash_text("naïve 日本 🙂") == 0x9211EE6B545DE324
    assert feature_key("bias") == 0x8C2B7A6EC6FA284B
    assert feature_key("lower[-1]+lower[0]", "at", "4") == 0xA9BB74746CDE87EE


def test_similar_features_have_different_keys():
    words = [f"{a}{b}" for a in range(30) for b in ("", "a", "b", "\0")]
    keys = {feature_key(t, a, b) for t in ("x[0]", "x[1]") for a in words for b in words}
    assert len(keys) == 2 * len(words) ** 2


def test_the_index_numbers_keys_as_a_dict_does():
    rng = np.random.default_rng(0)
    index, expected = Index(), {}
    for _ in range(5):
        keys = rng.integers(1, 5000, 3000).astype(np.uint64) << np.uint64(rng.integers(0, 40))
        assert index.find(keys).tolist() == [expected.get(key, -1) for key in keys.tolist()]
        n_before = len(expected)
        ids, arrivals = index.add(keys)
        assert ids.tolist() == [expected.setdefault(key, len(expected)) for key in keys.tolist()]
        assert ids[arrivals].tolist() == list(range(n_before, len(expected)))
    assert pickle.loads(pickle.dumps(index)).keys().tolist() == list(expected)


def test_the_key_zero_is_never_added():
    index = Index()
    assert index.add(np.array([0, 7, 0], dtype=np.uint64))[0].tolist() == [-1, 0, -1]
    assert index.find(np.zeros(1, dtype=np.uint64)).tolist() == [-1]


def test_counting_merges_repeats_within_a_row_only():
    features = np.random.default_rng(0).integers(1, 50, 400).astype(np.int32)
    rows = Rows(np.array([0, 0, 3, 200, 200, 400]), features)
    counts = count_features(rows)
    assert len(counts.features) == np.count_nonzero(dense(rows, 50))
    np.testing.assert_array_equal(dense(counts, 50), dense(rows, 50))


def test_stacking_joining_and_picking_keep_empty_rows():
    x = np.array([[0, 0, 0], [0, 2, 0], [0, 0, 0], [0, 1, 3]])
    rows = side_by_side([stack_rows([sparse(x[:1]), sparse(x[1:])]), sparse(x[::-1])])
    expected = x + x[::-1] + [1, 0, 0]
    np.testing.assert_array_equal(dense(rows, 3), expected)
    is_kept = np.array([False, True, False, True])
    np.testing.assert_array_equal(dense(pick_rows(rows, is_kept), 3), expected[is_kept])


def test_a_table_that_is_interrupted_while_naming_features_stays_whole():
    def interrupt(positions):
        raise KeyboardInterrupt

    table = FeatureTable()
    with pytest.raises(KeyboardInterrupt):
        table.add(KeyedRows(np.array([0, 2]), np.array([5, 6], dtype=np.uint64), interrupt))
    assert len(table) == len(table.names) == 1
