"""Spans that nest and overlap.

The labels are parted into layers, so that no two spans of a layer overlap in the training data.
Each layer has a tagger of its own. Data without overlaps needs one layer.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from copy import copy
from typing import Any

from spacy_linclass.tagger.gold import TaggedDoc, labels_in, without_overlaps
from spacy_linclass.tagger.settings import TaggerSettings
from spacy_linclass.tagger.tagger import Tagger
from spacy_linclass.training.estimator import Estimator
from spacy_linclass.training.model import Model
from spacy_linclass.training.threads import Callback, no_callback


def parted(layers: Sequence[Sequence[str]], corpus: Sequence[TaggedDoc]) -> list[list[str]]:
    """The layers with the new labels of the corpus, by greedy graph colouring: each label, the
    most frequent first, joins the first layer in which it overlaps nothing."""
    overlapping = defaultdict(set)
    for each in corpus:
        unfinished: list[tuple[int, str]] = []
        for start, end, label in sorted(each.entities):
            unfinished = [(stop, other) for stop, other in unfinished if stop > start]
            for _, other in unfinished:
                overlapping[label].add(other)
                overlapping[other].add(label)
            unfinished.append((end, label))
    sizes = Counter(label for each in corpus for _, _, label in each.entities)
    result = [list(layer) for layer in layers]
    for label in sorted(labels_in(corpus).difference(*layers), key=lambda x: (-sizes[x], x)):
        if not any(map(overlapping[label].isdisjoint, result)):
            result.append([])
        next(filter(overlapping[label].isdisjoint, result)).append(label)
    return result


class LayeredTagger(Estimator[TaggerSettings, TaggedDoc]):
    """Trains and saves the taggers of all layers as one. Each predicts by itself."""

    def __init__(self, layers: Sequence[Tagger]) -> None:
        self.layers = list(layers)
        self.settings = layers[0].settings

    def untrained(self, settings: TaggerSettings | None = None) -> "LayeredTagger":
        return LayeredTagger([self.layers[0].untrained(settings)])

    @property
    def model(self) -> Model:  # type: ignore[override]
        """The first layer's, which is trained if any is."""
        return self.layers[0].model

    @property
    def labels(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(label for layer in self.layers for label in layer.labels)

    @property
    def runs_user_code(self) -> bool:
        return self.layers[0].runs_user_code

    def add_labels(self, labels: Iterable[str]) -> None:
        self.layers[0].add_labels(set(labels).difference(self.labels))

    # Training

    def fit(
        self,
        corpus: Sequence[TaggedDoc],
        dev: Sequence[TaggedDoc] = (),
        callback: Callback = no_callback,
    ) -> None:
        self._add_layers_for(corpus)
        for layer in self.layers:
            layer.fit(_part_for(layer, corpus), _part_for(layer, dev), callback)

    def initialize(self, corpus: Sequence[TaggedDoc]) -> None:
        self._add_layers_for(corpus)
        for layer in self.layers:
            layer.initialize(_part_for(layer, corpus))

    def partial_fit(self, batch: Sequence[TaggedDoc]) -> float:
        self._add_layers_for(batch)
        return sum(layer.partial_fit(_part_for(layer, batch)) for layer in self.layers)

    def resumed(self) -> "LayeredTagger":
        return LayeredTagger([layer.resumed() for layer in self.layers])

    def refitted(self, corpus: Sequence[TaggedDoc], callback: Callback) -> "LayeredTagger":
        twin = LayeredTagger(list(map(copy, self.layers)))
        twin.add_labels(labels_in(corpus))
        return LayeredTagger([x.refitted(_part_for(x, corpus), callback) for x in twin.layers])

    def _add_layers_for(self, corpus: Sequence[TaggedDoc]) -> None:
        first = self.layers[0]
        if len(self.layers) == 1 and not first.model.is_trained and len(parted([], corpus)) > 1:
            # Labels that were named before any data was seen are still free to move.
            self.layers = [first.untrained()]
            self.add_labels(set(first.labels) - labels_in(corpus))
        for number, labels in enumerate(parted([x.labels for x in self.layers], corpus)):
            if number == len(self.layers):
                self.layers.append(first.untrained())
            self.layers[number].add_labels(labels)

    # Weights by name

    @property
    def outputs(self) -> tuple[str, ...]:
        return tuple(self._owners())

    def get_weight(self, feature: str, output: str) -> float:
        layer, own_name = self._owner_of(output)
        return layer.get_weight(feature, own_name)

    def set_weight(self, feature: str, output: str, weight: float) -> None:
        layer, own_name = self._owner_of(output)
        layer.set_weight(feature, own_name, weight)

    def top_features(self, n: int) -> dict[str, list[tuple[str, float]]]:
        strongest = [each for layer in self.layers for each in layer.top_features(n).values()]
        return dict(zip(self.outputs, strongest, strict=True))

    def parse_feature(self, template: str, values: str) -> tuple[int, str]:
        return self.layers[0].parse_feature(template, values)

    def _owners(self) -> dict[str, tuple[Tagger, str]]:
        """An output that all layers have, such as O, is O/2 in the second."""
        owners: dict[str, tuple[Tagger, str]] = {}
        for number, layer in enumerate(self.layers, start=1):
            for output in layer.outputs:
                owners[f"{output}/{number}" if output in owners else output] = layer, output
        return owners

    def _owner_of(self, output: str) -> tuple[Tagger, str]:
        return list(self._owners().values())[self.column_of(output)]

    # Saving

    def compact(self, share: float) -> None:
        for layer in self.layers:
            layer.compact(share)

    def to_dict(self) -> dict[str, Any]:
        first, *further = (layer.to_dict() for layer in self.layers)
        return first | {"further_layers": further}


def restored_layers(tagger: Tagger, content: dict[str, Any]) -> list[Tagger]:
    """From what the `to_dict` of either kind of tagger returned."""
    return [tagger.restored(each) for each in (content, *content.get("further_layers", ()))]


def _part_for(layer: Tagger, docs: Sequence[TaggedDoc]) -> list[TaggedDoc]:
    return without_overlaps([each.with_only(layer.labels) for each in docs])
