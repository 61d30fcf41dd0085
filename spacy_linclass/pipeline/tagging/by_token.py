"""A tag for each token, trained one decision at a time, given the gold previous tag."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from spacy_linclass.decoding.decoders import DECODERS, normalise_locally
from spacy_linclass.decoding.rivals import RIVALS, previous_tags, step_scores
from spacy_linclass.decoding.schemes import UNKNOWN, TagSet, get_scheme
from spacy_linclass.features.lexicon import ABSENT, START
from spacy_linclass.features.templates import PREVIOUS_LABEL, parse_templates
from spacy_linclass.features.token_features import TokenFeatures
from spacy_linclass.features.tokens import Tokens
from spacy_linclass.learners.learner import Problem
from spacy_linclass.linear.arrays import Doubles, Flags, Floats, Ids, one_hot
from spacy_linclass.linear.feature_table import FeatureTable, KeyedRows
from spacy_linclass.linear.hashing import feature_key
from spacy_linclass.linear.products import score
from spacy_linclass.linear.rows import Rows, stack_rows
from spacy_linclass.linear.weights import Weights
from spacy_linclass.pipeline.tagger_settings import TaggerSettings
from spacy_linclass.pipeline.tagging.method import (
    Annotated,
    Contest,
    Decoder,
    Duel,
    Method,
    Referee,
)

ONE_BY_ONE = "Each token is set against its own runner-up."

NORMALISER = "normaliser"
"""In an MEMM, minus the log of the sum over the next token's tags. It is no feature's doing."""


class ByToken(Method):
    compares_outputs = True

    def __init__(self, settings: TaggerSettings, labels: Sequence[str]) -> None:
        super().__init__(settings, labels)
        self.tag_set = TagSet(get_scheme(settings.scheme), labels)
        self.outputs = self.tag_set.names
        self.structure = settings.multiclass
        self.features = TokenFeatures(parse_templates(settings.templates))
        decides_locally = (settings.decoder, settings.objective) == ("viterbi", "token")
        self._is_memm = decides_locally and settings.learner.is_conditional

    def problem(self, batches: Iterable[Annotated], table: FeatureTable) -> Problem | None:
        parts = [
            self.known_rows(tokens, self.tag_set.encode(types, begins), table)
            for tokens, types, begins in batches
        ]
        if not any(len(tags) for _, tags in parts):
            return None
        tags = np.concatenate([tags for _, tags in parts])
        return Problem(
            stack_rows([rows for rows, _ in parts]),
            one_hot(tags, self.n_outputs),
            starts=np.arange(len(tags) + 1, dtype=np.int64),
            importance=np.where(tags[:, None] > 0, self.settings.miss_cost, 1).astype(np.float32),
            transitions=table.add(self.transition_features()).features,
        )

    def known_rows(self, tokens: Tokens, tags: Ids, table: FeatureTable) -> tuple[Rows, Ids]:
        """The row and the tag of each token whose gold tag is known."""
        known = tags != UNKNOWN
        labels = np.where(known, tokens.lexicon.value_ids(self.tag_set.names)[tags * known], ABSENT)
        keyed = self.features(tokens, labels)
        keyed.keys[~known.repeat(np.diff(keyed.starts))] = 0
        rows = table.add(keyed)
        return Rows(rows.starts[np.append(known, True)], rows.features), tags[known]

    def transition_features(self) -> KeyedRows:
        """A row for each previous tag, and last for the start symbol, with that one feature."""
        previous = [*self.tag_set.names, START]
        keys = np.array([feature_key(PREVIOUS_LABEL, tag) for tag in previous], dtype=np.uint64)
        return KeyedRows(
            np.arange(len(previous) + 1, dtype=np.int64),
            keys if PREVIOUS_LABEL in self.settings.templates else np.zeros_like(keys),
            lambda positions: [f"{PREVIOUS_LABEL}={previous[i]}" for i in positions],
        )

    def decoder(self, weights: Weights) -> Decoder:
        settings, tag_set = self.settings, self.tag_set
        learned = self._transitions(weights)
        transitions = learned + tag_set.transition_mask()

        def decode(scores: Floats, tokens: Tokens, is_closed: Flags) -> tuple[Ids, Flags, Floats]:
            if self._is_memm:
                scores = normalise_locally(scores, learned, tokens.starts)
            tag_set.forbid(scores, tokens.is_space, is_closed, tokens.starts)
            tags, confidence = DECODERS[settings.decoder](
                scores, transitions, tokens.starts, self.slope
            )
            return *tag_set.decode(tags), confidence

        return decode

    def referee(
        self,
        weights: Weights,
        scores: Doubles,
        tokens: Tokens,
        is_closed: Flags,
        types: Ids,
        begins: Flags,
    ) -> Referee:
        names, learned = [*self.outputs, START], self._transitions(weights).astype(np.float64)
        transitions = learned.astype(np.float32) + self.tag_set.transition_mask()
        normalised = normalise_locally(scores, learned, tokens.starts) if self._is_memm else scores
        normalisers = normalised - scores
        masked = self.tag_set.forbid(normalised.copy(), tokens.is_space, is_closed, tokens.starts)
        tags = self.tag_set.encode(types, begins)
        before = previous_tags(tags)

        def contest(places: range) -> Contest:
            rivals, rivals_before = RIVALS[self.settings.decoder](masked, transitions, tags, places)
            leads = step_scores(masked, transitions, tags, before)
            leads -= step_scores(masked, transitions, rivals, rivals_before)
            duels = [
                Duel(t, t, tags[t], rivals[t]) for t in np.flatnonzero(tags != rivals).tolist()
            ]
            links: dict[tuple[int, str], float] = defaultdict(float)
            for t in np.flatnonzero((tags != rivals) | (before != rivals_before)).tolist():
                for sign, tag, previous in (
                    (1, tags[t], before[t]),
                    (-1, rivals[t], rivals_before[t]),
                ):
                    links[t, f"{PREVIOUS_LABEL}={names[previous]}"] += sign * learned[previous, tag]
                    links[t, NORMALISER] += sign * normalisers[t, tag]
            return Contest(
                [names[tag] for tag in tags[places]],
                [names[tag] for tag in rivals[places]],
                float(leads.sum()),
                duels,
                [(t, name, float(amount)) for (t, name), amount in links.items()],
                ONE_BY_ONE if self.settings.decoder == "greedy" and len(duels) > 1 else "",
            )

        return contest

    def _transitions(self, weights: Weights) -> Floats:
        return score(weights.features.find(self.transition_features()), weights.matrix)
