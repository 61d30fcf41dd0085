import numpy as np
import pytest

from spacy_linclass.teaching.smoothing import clustered, propagated

SIDES = np.array([0, 1] * 200)


def vectors(spreads):
    """The first axis parts the two sides."""
    points = np.random.default_rng(0).normal(size=(len(SIDES), 16)) * spreads
    points[:, 0] += 2 * SIDES - 1
    return (points / np.linalg.norm(points, axis=1, keepdims=True)).astype(np.float32)


def answers(guesses, probability=0.9):
    return np.where(np.eye(2, dtype=bool)[guesses], probability, 1 - probability)


@pytest.mark.parametrize("smoothed", [clustered, propagated])
def test_doubtful_mistakes_are_mended_but_labels_are_kept(smoothed):
    given = answers(SIDES)
    given[::7] = answers(1 - SIDES[::7], 0.6)
    found = smoothed(given, vectors(0.2), 1)
    assert (found[0] == given[0]).all()
    assert np.mean(found.argmax(axis=1) == SIDES) > 0.98
    assert found.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("smoothed", [clustered, propagated])
def test_categories_that_cut_across_the_clusters_survive(smoothed):
    points = vectors(0.2)
    across = (points[:, 1] > 0).astype(int)
    found = smoothed(answers(across), points, 0)
    assert np.mean(found.argmax(axis=1) == across) > 0.85


def test_a_small_pool_has_few_neighbours():
    given = answers([0, 1, 0, 0, 0])
    assert propagated(given, vectors(0.2)[:5], 0) == pytest.approx(given)
