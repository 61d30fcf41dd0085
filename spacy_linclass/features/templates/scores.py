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
from spacy_linclass.linear.arrays import Floats, Ids, aligned_zeros, starts_of, with_room
from spacy_linclass.linear.hashing import hash_text, swap_template
from spacy_linclass.linear.index import Index
from spacy_linclass.linear.weights import Weights


class Pattern(NamedTuple):
    """A slot, wherever it stands: the offsets of its terms count from the first."""

    terms: tuple[tuple[int, int], ...]
    sees_edges: bool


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

        # A block for each combination of values that a pattern has a feature for.
        index, patterns = Index(), list[tuple[int, ...]]()
        terms, reads = list[tuple[int, int]](), list[tuple[int, int, int]]()
        heights, entries = list[int](), list[tuple[Ids, int, list[int]]]()
        for pattern, names_at in _by_pattern(templates.slots[1:]).items():
            # Offsets that the same templates read, as all of a bag's are, share a row.
            rows = list(dict.fromkeys(names_at.values()))
            reads += [(len(patterns), at, rows.index(names)) for at, names in names_at.items()]
            extent = len(terms), len(pattern.terms), min(names_at), max(names_at), len(rows)
            patterns.append((hash_text(str(pattern)), *extent, pattern.sees_edges))
            terms += pattern.terms
            for row, names in enumerate(rows):
                for name in names:
                    keys = swap_template(all_keys[features_of[name]], name, str(pattern))
                    entries.append((index.add(keys)[0], row, features_of[name]))
            heights += [len(rows)] * (len(index) - len(heights))

        def rows_of(features: list[int]) -> Floats:
            own = weights.row(features)
            return own[:, 1:] - own[:, :1] if relative else own

        tallest = 1 + max((row for _, _, row in reads), default=0)
        block_starts = (1 + starts_of([tallest, *heights])).astype(np.int32)
        blocks = aligned_zeros(block_starts[-1], self._width)
        blocks[:1, :n_columns] = rows_of([0])  # the bias
        for ids, row, features in entries:
            blocks[block_starts[ids + 1] + row, :n_columns] += rows_of(features)
        self._kernel = PartialScores(patterns, terms, reads, index, block_starts, blocks)
        self._nothing_known = np.zeros((len(patterns), 0), dtype=np.int32)
        self._known: tuple[Lexicon | None, Ids, int] = None, self._nothing_known, 0

    def __call__(self, tokens: Tokens) -> Floats:
        columns = self._templates.columns(tokens)
        known, hashes = self._blocks_of_values(tokens.lexicon), tokens.lexicon.hashes
        scores = np.zeros((columns.shape[1], self._n_skipped + self._width), np.float32)
        self._kernel.score(columns, tokens.starts, hashes, known, scores, self._n_skipped)
        return np.ascontiguousarray(scores[:, : self._n_outputs])

    def _blocks_of_values(self, lexicon: Lexicon) -> Ids:
        """Each value is looked up once. Threads that race here write the same, so need no lock."""
        n_values, (owner, table, n_done) = len(lexicon.values), self._known
        if owner is not lexicon:
            table, n_done = self._nothing_known, 0
        if n_done < n_values:
            if table.shape[1] < n_values:
                table = with_room(table, len(table), 2 * n_values)
            self._kernel.look_up(lexicon.hashes, table, n_done, n_values)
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
