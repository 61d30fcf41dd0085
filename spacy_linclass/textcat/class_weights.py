"""What the setting `class_weights` means for some labels."""

import warnings
from collections.abc import Sequence

import numpy as np

from spacy_linclass.learners.checks import MAX_SAMPLE_WEIGHT
from spacy_linclass.linear.arrays import Floats
from spacy_linclass.textcat.statistics import Statistics

Setting = str | dict[str, float] | None


def class_weights(setting: Setting, labels: Sequence[str], statistics: Statistics) -> Floats:
    weights = np.ones(len(labels), dtype=np.float32)
    if isinstance(setting, dict):
        weights[:] = [setting.get(label, 1) for label in labels]
    elif setting == "balanced":
        balanced = statistics.balanced_weights
        weights[: len(balanced)] = np.minimum(balanced, MAX_SAMPLE_WEIGHT)
    return weights


def warn_of_strangers(setting: Setting, labels: Sequence[str]) -> None:
    if isinstance(setting, dict) and (strangers := sorted(set(setting) - set(labels))):
        warnings.warn(
            f"`class_weights` names labels that the data lacks: {strangers}.", stacklevel=2
        )
