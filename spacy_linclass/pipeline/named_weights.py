"""Reading, ranking and setting a component's weights by the names of their features."""

import numpy as np

from spacy_linclass.display.explanation import TopFeatures
from spacy_linclass.learners.learner import checked_number
from spacy_linclass.learners.model import Model
from spacy_linclass.linear.feature_table import BIAS
from spacy_linclass.linear.hashing import feature_key
from spacy_linclass.linear.limits import MAX_WEIGHT
from spacy_linclass.linear.weights import Patch


class NamedWeights:
    name: str
    model: Model

    @property
    def outputs(self) -> tuple[str, ...]:
        """What a feature has a weight for: a categorizer's labels, or a tagger's tags."""
        raise NotImplementedError

    def get_weight(self, feature: str, output: str) -> float:
        """0 for a feature that the model does not know."""
        column = self._column(output)
        return float(self.model.weights.of(self._identify(feature)[0])[column])

    def set_weight(self, feature: str, output: str, weight: float) -> None:
        """The weight is saved with the model, and holds until the model is trained afresh."""
        weight = checked_number("weight", weight, low=-MAX_WEIGHT, high=MAX_WEIGHT)
        column = self._column(output)
        self.model.patch(Patch(*self._identify(feature), column, weight))

    def top_features(self, n: int = 10) -> TopFeatures:
        """For each output, the `n` features that speak most for it."""
        self._require_training()
        n = int(checked_number("n", n, low=1))
        names, matrix = self.model.weights.features.names, self.model.weights.matrix
        # Where outputs compete, what a feature gives to all of them alike decides nothing.
        baseline = matrix.mean(axis=1) if self.model.outputs_compete else 0
        result = TopFeatures()
        for output, column in zip(self.outputs, matrix.T, strict=True):
            strengths = column - baseline
            strengths[0] = 0  # the bias
            helpful = np.flatnonzero(strengths > 0)
            best = helpful[np.argsort(-strengths[helpful], kind="stable")[:n]]
            result[output] = [(names[row], float(strengths[row])) for row in best.tolist()]
        return result

    def _require_training(self) -> None:
        if not self.model.is_trained:
            raise ValueError(
                f"The component {self.name!r} is not trained. Call "
                f"nlp.get_pipe({self.name!r}).fit(examples), or train it with `spacy train` or "
                "nlp.update. The examples must hold gold labels for it."
            )

    def _parse_feature(self, template: str, values: str) -> tuple[int, str]:
        """The key and the proper name of `template=values`. Refuse one that could never fire."""
        raise NotImplementedError

    def _identify(self, feature: str) -> tuple[int, str]:
        if feature == BIAS:
            return feature_key(BIAS), BIAS
        template, _, values = feature.partition("=")
        table = self.model.weights.features
        try:
            return self._parse_feature(template, values)
        except ValueError:
            # A token may hold a space, and then only the model can tell where its values part.
            if feature not in table.names:
                raise
            return int(table.index.keys()[table.names.index(feature)]), feature

    def _column(self, output: str) -> int:
        if output not in self.outputs:
            raise ValueError(
                f"{self.name!r} has no output {output!r}, only {list(self.outputs)}. "
                "`add_label` adds more."
            )
        return self.outputs.index(output)
