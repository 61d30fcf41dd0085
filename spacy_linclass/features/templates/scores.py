"""The rows of the templates times the weights, without making the rows: four times as fast.

Slots that differ only by a shift, such as `lower[-1]` and `lower[2]`, share a pattern. The values
at one position add partial scores to the tokens around it. Those are kept together in one block of
rows, so a position is looked up once for each pattern, and not once for each slot.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spacy_linclass.features.templates.compiled import CompiledTemplates, Slot
from spacy_linclass.features.templates.partial_scores import PADDING, PartialScores
from spacy_linclass.features.tokens.lexicon import Lexicon
from spacy_linclass.features.tokens.tokens import Tokens
from spacy_linclass.linear.arrays import Floats, Ids, aligned_zeros, with_room
from spacy_linclass.linear.hashing import feature_keys, swap_template
from spacy_linclass.linear.index import Index
from spacy_linclass.linear.weights import Weights

ANY_TEMPLATE = ""
"""Under this one name, the same values have the same key in every pattern."""


class Pattern(NamedTuple):
    """A slot, wherever it stands: the offsets of its terms count from the first."""

    terms: tuple[tuple[int, int], ...]
    sees_edges: bool


class Blocks(NamedTuple):
    """A pattern's blocks: one for each combination of values that it has a feature for."""

    terms: tuple[tuple[int, int], ...]
    sees_edges: bool
    row_at: dict[int, int]
    """For each offset at which the pattern is read, the row of a block that a token then takes."""
    height: int
    combinations: Index
    first_row: int
    """That of the block with the id 0. The others follow it."""


class TokenScores:
    """Lays out one version of the weights in blocks, and scores tokens with them."""

    def __init__(self, templates: CompiledTemplates, weights: Weights, *, relative: bool) -> None:
        """`relative` gives each score less that of output 0. Four entity types then have 16 tags
        to add up and not 17, which is one cache line for each row."""
        self._templates = templates
        self._n_outputs, self._n_skipped = weights.n_outputs, int(relative)
        n_columns = self._n_outputs - self._n_skipped
        self._width = n_columns + -n_columns % PADDING or PADDING
        features_of, all_keys = defaultdict(list), weights.features.index.keys()
        for feature, name in enumerate(weights.features.names):
            features_of[name.partition("=")[0]].append(feature)

        # First comes a block of zeros, which is high enough for any pattern. Then comes the bias.
        by_pattern = _by_pattern(templates.slots[1:])
        bias_row = max(map(len, by_pattern.values()), default=0)
        patterns, n_rows = list[Blocks](), bias_row + 1
        entries = [(np.array([bias_row], np.int32), [0])]
        for pattern, names_at in by_pattern.items():
            # Offsets that the same templates read, as all of a bag's are, share a row.
            rows, index = list(dict.fromkeys(names_at.values())), Index()
            for row, names in enumerate(rows):
                for name in names:
                    keys = swap_template(all_keys[features_of[name]], name, ANY_TEMPLATE)
                    places = n_rows + index.add(keys)[0] * len(rows) + row
                    entries.append((places, features_of[name]))
            row_at = {offset: rows.index(names) for offset, names in names_at.items()}
            patterns.append(Blocks(*pattern, row_at, len(rows), index, n_rows))
            n_rows += len(index) * len(rows)

        matrix = aligned_zeros(n_rows, self._width)
        for places, features in entries:
            own = weights.row(features)
            matrix[places, :n_columns] += own[:, 1:] - own[:, :1] if relative else own
        self._kernel = PartialScores(patterns, matrix, bias_row, ANY_TEMPLATE)
        self._values = ValueBlocks([each for each in patterns if len(each.terms) == 1])

    def __call__(self, tokens: Tokens) -> Floats:
        columns, n_used = self._templates.columns(tokens), self._n_outputs
        scores = np.zeros((len(tokens), self._n_skipped + self._width), np.float32)
        self._kernel.score(tokens, columns, self._values(tokens.lexicon), scores, self._n_skipped)
        return scores if scores.shape[1] == n_used else np.ascontiguousarray(scores[:, :n_used])


class ValueBlocks:
    """Where each value's block starts, for the patterns of one term. These then need no hashing."""

    def __init__(self, patterns: Sequence[Blocks]) -> None:
        self._index = Index()
        ids = [self._index.add(each.combinations.keys())[0] for each in patterns]
        # A value that no pattern knows has the id -1, and so the last row, which stays zero.
        self._starts = np.zeros((len(self._index) + 1, len(patterns)), np.int32)
        for number, each in enumerate(patterns):
            starts = each.first_row + each.height * np.arange(len(each.combinations))
            self._starts[ids[number], number] = starts
        self._known: tuple[Lexicon | None, Ids, int] = None, self._starts[:0], 0

    def __call__(self, lexicon: Lexicon) -> Ids:
        """The lexicon's values by the patterns. Threads that race here write the same."""
        n_values, (owner, table, n_done) = len(lexicon.values), self._known
        if owner is not lexicon:
            table, n_done = self._starts[:0], 0
        if n_done < n_values:
            table = with_room(table, n_values, table.shape[1])
            ids = self._index.find(feature_keys(ANY_TEMPLATE, lexicon.hashes[n_done:n_values]))
            table[n_done:n_values] = self._starts.take(ids, axis=0)
            self._known = lexicon, table, n_values
        return table


def _by_pattern(slots: Sequence[Slot]) -> dict[Pattern, dict[int, tuple[str, ...]]]:
    """For each pattern and each offset, the names of the slots that read it there."""
    names: dict[Pattern, dict[int, tuple[str, ...]]] = defaultdict(lambda: defaultdict(tuple))
    for slot in slots:
        shift = slot.terms[0][1]
        terms = tuple((column, offset - shift) for column, offset in slot.terms)
        names[Pattern(terms, slot.sees_edges)][shift] += (slot.name,)
    return names
