"""Better answers for a pool, from where its texts lie among each other.

The answers are probabilities, texts by categories. The labelled texts come first, and keep theirs.
For the others, each round sets

    answer = (1 - pull) · given answer + pull · what the texts' present answers suggest
"""

from collections.abc import Callable

import numpy as np

from spacy_linclass.decoding.softmax import softmax
from spacy_linclass.linear.arrays import Doubles, Floats, Positions

ROUNDS = 6
NEIGHBOURS, PULL_OF_NEIGHBOURS = 10, 0.8
PULL_OF_CLUSTERS = 0.5
"""Without labelled texts. One for each category halves it."""
TEXTS_AT_ONCE = 200


def propagated(answers: Doubles, vectors: Floats, n_labelled: int) -> Doubles:
    """Towards the mean answer of the nearest texts, of which the nearer count more.

    The vectors have length 1."""
    # A text is its own nearest. In a small pool, ten more would reach into other categories.
    k = 1 + min(NEIGHBOURS, len(answers) // (4 * answers.shape[1]))
    parts = np.array_split(vectors[n_labelled:], 1 + len(vectors) // TEXTS_AT_ONCE)
    nearest = np.vstack([_highest(part @ vectors.T, k) for part in parts])
    weights = 1 / (np.arange(k) + 3)  # by rank
    weights /= weights.sum()

    def mean_of_nearest(present: Doubles) -> Doubles:
        return np.asarray(sum(x * present[nearest[:, i]] for i, x in enumerate(weights)))

    return _pulled(answers, n_labelled, PULL_OF_NEIGHBOURS, mean_of_nearest)


def clustered(answers: Doubles, vectors: Floats, n_labelled: int) -> Doubles:
    """Towards a mixture of Gaussians, by expectation maximisation. The vectors are centred.

        P(category | x) ∝ its size · exp((x - its mean / 2) · C⁻¹ · its mean)

    C is the covariance of all the texts, shrunk halfway to a sphere. It discounts the directions in
    which texts differ most whatever their category.
    """
    covariance, width = vectors.T @ vectors / len(vectors), vectors.shape[1]
    precision = np.linalg.inv((covariance + np.eye(width) / width) / 2)

    def posterior(present: Doubles) -> Doubles:
        sizes = present.sum(axis=0) + 1
        means = present.T @ vectors / sizes[:, None]
        weights = means @ precision
        biases = np.log(sizes) - (means * weights).sum(axis=1) / 2
        return softmax(vectors[n_labelled:] @ weights.T + biases)

    pull = PULL_OF_CLUSTERS / (1 + n_labelled / answers.shape[1])
    return _pulled(answers, n_labelled, pull, posterior)


def _highest(scores: Floats, k: int) -> Positions:
    """For each row, the columns of its k highest scores, in falling order."""
    columns = np.argpartition(scores, -k)[:, -k:]
    return np.take_along_axis(columns, np.argsort(-np.take_along_axis(scores, columns, 1)), 1)


def _pulled(
    given: Doubles, n_labelled: int, pull: float, suggested: Callable[[Doubles], Doubles]
) -> Doubles:
    answers = given.copy()
    for _ in range(ROUNDS):
        answers[n_labelled:] = (1 - pull) * given[n_labelled:] + pull * suggested(answers)
    return answers
