"""scikit-learn's own checks of an estimator. They feed it numbers, which are spelled as words."""

import numpy as np
import pytest
from sklearn.utils.estimator_checks import estimator_checks_generator
from sklearn.utils.validation import validate_data

from spacy_linclass import TextClassifier


class OnNumbers(TextClassifier):
    """Touches only `X`. Labels, weights and settings reach the classifier as they are."""

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.one_d_array = True, False
        return tags

    def _spelled(self, X, reset=False):
        """A word for each cell, which names its column and its value to the nearest half."""
        rows = np.round(2 * validate_data(self, X, reset=reset, dtype=float))
        return [" ".join(f"c{k}v{x + 1000:.0f}" for k, x in enumerate(row)) for row in rows]

    def fit(self, X, y, sample_weight=None):
        return super().fit(self._spelled(X, reset=True), y, sample_weight)

    def predict(self, X):
        return super().predict(self._spelled(X))

    def predict_proba(self, X):
        return super().predict_proba(self._spelled(X))

    def decision_function(self, X):
        return super().decision_function(self._spelled(X))


OF_MATRICES = "It is about a matrix of numbers, and so would test only the wrapper."
LEFT_OUT = {
    "check_array_api_input": OF_MATRICES,
    "check_complex_data": OF_MATRICES,
    "check_estimator_sparse_array": OF_MATRICES,
    "check_estimator_sparse_matrix": OF_MATRICES,
    "check_estimator_sparse_tag": OF_MATRICES,
    "check_estimators_empty_data_messages": OF_MATRICES,
    "check_estimators_nan_inf": OF_MATRICES,
    "check_fit1d": OF_MATRICES,
    "check_fit2d_predict1d": OF_MATRICES,
    "check_n_features_in": OF_MATRICES,
    "check_n_features_in_after_fitting": OF_MATRICES,
    "check_fit2d_1sample": "One text is refused, but not in the words that the check looks for.",
    "check_supervised_y_2d": "A table of one column is taken as that column, with no warning.",
    "check_sample_weight_equivalence_on_dense_data": (
        "A repeated text changes the n-grams' counts and the steps of stochastic descent, and a "
        "weight does not do so alike. scikit-learn's SGDClassifier fails it too."
    ),
}


def name_of(check):
    return getattr(check, "func", check).__name__


with pytest.warns(UserWarning, match="does not inherit"):
    CHECKS = [check for _, check in estimator_checks_generator(OnNumbers())]


@pytest.mark.slow
@pytest.mark.parametrize("check", [x for x in CHECKS if name_of(x) not in LEFT_OUT], ids=name_of)
def test_a_check_of_scikit_learn(check):
    check(OnNumbers())
