"""The scores of `TokenFeatures` times the weights, without making the rows.

Templates that differ only by a shift, such as `lower[-1]`, `lower[2]` and the bag `lower[1:6]`,
share a pattern. All that the values at one place say to the tokens around it is kept in one block
of rows, so a place is looked up once for each pattern, and not once for each feature.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product

import numpy as np

from spacy_linclass.features.attributes import get_attribute
from spacy_linclass.features.lexicon import Lexicon
from spacy_linclass.features.templates import Template
from spacy_linclass.features.token_features import attribute_names
from spacy_linclass.features.tokens import Tokens
from spacy_linclass.features.votes import PADDING, Votes
from spacy_linclass.linear.arrays import Floats, Ids, aligned_zeros, starts_of, with_room
from spacy_linclass.linear.hashing import hash_text
from spacy_linclass.linear.index import Index
from spacy_linclass.linear.weights import Weights

Pattern = tuple[tuple[int, int], ...]
"""The column of each term, and its offset from the first term."""


class TokenScores:
    def __init__(self, templates: Sequence[Template], weights: Weights, *, relative: bool) -> None:
        """`relative` gives each score less that of output 0. Four entity types then have 16 tags
        to add up and not 17, which is one cache line for each row."""
        self._attributes = attribute_names(templates)
        self._n_outputs, self._n_skipped = weights.matrix.shape[1], int(relative)
        matrix = weights.matrix[:, 1:] - weights.matrix[:, :1] if relative else weights.matrix
        self._width = matrix.shape[1] + -matrix.shape[1] % PADDING or PADDING
        features_of, all_keys = defaultdict(list), weights.features.index.keys()
        for feature, name in enumerate(weights.features.names):
            features_of[name.partition("=")[0]].append(feature)

        index, patterns = Index(), list[tuple[int, ...]]()
        terms, reads = list[tuple[int, int]](), list[tuple[int, int, int]]()
        heights, entries = list[int](), list[tuple[Ids, int, list[int]]]()
        for pattern, readers_at in _by_pattern(templates, self._attributes).items():
            # Offsets that the same templates read, as most of a bag's are, share a row.
            rows = list(dict.fromkeys(readers_at.values()))
            reads += [(len(patterns), at, rows.index(each)) for at, each in readers_at.items()]
            salt, offsets = hash_text(str(pattern)), (min(readers_at), max(readers_at))
            patterns.append((salt, len(terms), len(pattern), *offsets, len(rows)))
            terms += pattern
            for row, readers in enumerate(rows):
                for template in readers:
                    # A key is its template's hash XOR its values', so the template can be swapped.
                    keys = all_keys[features_of[template]] ^ np.uint64(hash_text(template) ^ salt)
                    entries.append((index.add(keys)[0], row, features_of[template]))
            heights += [len(rows)] * (len(index) - len(heights))

        tallest = 1 + max((row for _, _, row in reads), default=0)
        block_starts = (1 + starts_of([tallest, *heights])).astype(np.int32)
        blocks = aligned_zeros(block_starts[-1], self._width)
        blocks[0, : matrix.shape[1]] = matrix[0]
        for ids, row, features in entries:
            blocks[block_starts[ids + 1] + row, : matrix.shape[1]] += matrix[features]
        self._votes = Votes(patterns, terms, reads, index, block_starts, blocks)
        self._nothing_known = np.zeros((len(patterns), 0), dtype=np.int32)
        self._known: tuple[Lexicon | None, Ids, int] = None, self._nothing_known, 0

    def __call__(self, tokens: Tokens) -> Floats:
        columns = [tokens.shared(get_attribute(name)) for name in self._attributes]
        known, hashes = self._blocks_of_values(tokens.lexicon), tokens.lexicon.hashes
        scores = np.empty((len(tokens), self._n_skipped + self._width), dtype=np.float32)
        scores[:, 0] = 0
        self._votes.count(columns, tokens.starts, hashes, known, scores[:, self._n_skipped :])
        return np.ascontiguousarray(scores[:, : self._n_outputs])

    def _blocks_of_values(self, lexicon: Lexicon) -> Ids:
        """Each value is looked up once. Threads that race here write the same, so need no lock."""
        n_values, (owner, table, n_done) = len(lexicon.values), self._known
        if owner is not lexicon:
            table, n_done = self._nothing_known, 0
        if n_done < n_values:
            if table.shape[1] < n_values:
                table = with_room(table, len(table), 2 * n_values)
            self._votes.look_up(lexicon.hashes, table, n_done, n_values)
            self._known = lexicon, table, n_values
        return table


def _by_pattern(
    templates: Sequence[Template], attributes: list[str]
) -> dict[Pattern, dict[int, tuple[str, ...]]]:
    """For each pattern and each offset, the templates that read it there."""
    readers: dict[Pattern, dict[int, tuple[str, ...]]] = defaultdict(lambda: defaultdict(tuple))
    for template in templates:
        columns = [attributes.index(term.attribute) for term in template.terms]
        for offsets in product(*(term.offsets for term in template.terms)):
            pattern = tuple(zip(columns, (offset - offsets[0] for offset in offsets), strict=True))
            readers[pattern][offsets[0]] += (str(template),)
    return readers
