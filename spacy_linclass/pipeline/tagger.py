"""`linclass_ner`: a classifier for each token's tag, applied from left to right."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from spacy.scorer import PRFScore
from spacy.tokens import Doc

from spacy_linclass.decoding.greedy import decode_greedily
from spacy_linclass.decoding.schemes import UNKNOWN, TagSet, get_scheme, spans_of, trim_spaces
from spacy_linclass.features.annotations import EXTENSION_PREFIX
from spacy_linclass.features.known_features import KnownFeatures
from spacy_linclass.features.lexicon import ABSENT, START, Lexicon
from spacy_linclass.features.templates import PREVIOUS_LABEL, parse_templates
from spacy_linclass.features.token_features import TokenFeatures
from spacy_linclass.features.tokens import Tokens
from spacy_linclass.learners.learner import MAX_IMPORTANCE, Problem, checked_number
from spacy_linclass.learners.model import Weights
from spacy_linclass.learners.tuning import Judge
from spacy_linclass.linear.arrays import Flags, Floats, Ids, one_hot
from spacy_linclass.linear.feature_table import BIAS, FeatureTable, KeyedRows
from spacy_linclass.linear.hashing import feature_key
from spacy_linclass.linear.products import score
from spacy_linclass.linear.rows import Rows, stack_rows
from spacy_linclass.pipeline.component import LinearComponent
from spacy_linclass.pipeline.entities import Presets, gold_spans
from spacy_linclass.pipeline.examples import Pair, batches
from spacy_linclass.pipeline.settings import Settings, check_choice


@dataclass
class TaggerSettings(Settings):
    scheme: str
    decoder: str
    objective: str
    templates: list[str]
    miss_cost: float

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("decoder", self.decoder, ("greedy",))
        check_choice("objective", self.objective, ("token",))
        self.miss_cost = checked_number(
            "miss_cost", self.miss_cost, low=0, low_allowed=False, high=MAX_IMPORTANCE
        )
        self.scheme = get_scheme(self.scheme).name
        self.templates = [str(template) for template in parse_templates(self.templates)]


@dataclass(frozen=True)
class Tagging:
    """What decoding needs besides the features, derived once from each version of the weights."""

    weights: Weights
    features: KnownFeatures
    tags: TagSet
    transitions: Floats


class Tagger(LinearComponent[TaggerSettings]):
    kind = "linclass_ner"
    drops_idle_features = True

    def features(self, doc: Doc) -> list[list[str]]:
        """The names of each token's features, without the bias and the previous label."""
        table = FeatureTable()
        rows = table.add(TokenFeatures(self._token_templates)(self._tokens([doc])))
        names = [table.names[feature] for feature in rows.features.tolist()]
        return [[n for n in names[a:b] if n != BIAS] for a, b in pairwise(rows.starts.tolist())]

    def _reset(self) -> None:
        super()._reset()
        templates = parse_templates(self._settings.templates)
        self._training_features = TokenFeatures(templates)
        self._token_templates = [t for t in templates if str(t) != PREVIOUS_LABEL]
        self._tagging: Tagging | None = None

    def _tag_set(self) -> TagSet:
        return TagSet(get_scheme(self._settings.scheme), self._labels)

    def _n_outputs(self) -> int:
        return 1 + len(self._labels) * len(set(get_scheme(self._settings.scheme).letters))

    def _runs_user_code(self) -> bool:
        return any(EXTENSION_PREFIX in template for template in self._settings.templates)

    def _gold_labels(self, examples: Sequence[Pair]) -> set[str]:
        return {entity.label_ for example in examples for entity in example.reference.ents}

    def _check_corpus(self, examples: Sequence[Pair]) -> None:
        n_gold = sum(len(example.reference.ents) for example in examples)
        if n_gold and (n_lost := n_gold - int(gold_spans(examples, self._labels)[1].sum())):
            warnings.warn(
                f"{n_lost} of {n_gold} gold entities miss the token edges, and {self.name!r} "
                "cannot learn them. Try a finer tokenizer, such as spacy_linclass.Tokenizer.v1.",
                stacklevel=2,
            )

    def _study_corpus(self, examples: Sequence[Pair]) -> None:
        self._check_corpus(examples)

    def _problem(self, examples: Sequence[Pair], *, is_corpus: bool = False) -> Problem | None:
        tag_set = self._tag_set()
        parts = [self._encode(batch, tag_set) for batch in batches(examples, length=Pair.n_tokens)]
        if not any(len(tags) for _, tags in parts):
            return None
        tags = np.concatenate([tags for _, tags in parts])
        transitions = np.zeros(0, dtype=np.int32)
        if PREVIOUS_LABEL in self._settings.templates:
            transitions = self.model.features.add(_transition_features(tag_set)).features
        return Problem(
            stack_rows([rows for rows, _ in parts]),
            one_hot(tags, len(tag_set.names)),
            starts=np.arange(len(tags) + 1, dtype=np.int64),
            importance=np.where(tags[:, None] > 0, self._settings.miss_cost, 1).astype(np.float32),
            transitions=transitions,
        )

    def _encode(self, examples: Sequence[Pair], tag_set: TagSet) -> tuple[Rows, Ids]:
        """A row and a tag for each token whose gold tag is known."""
        tokens = self._tokens([example.predicted for example in examples])
        tags = tag_set.encode(*trim_spaces(*gold_spans(examples, self._labels), tokens.is_space))
        known = tags != UNKNOWN
        labels = np.where(known, tokens.lexicon.value_ids(tag_set.names)[tags * known], ABSENT)
        keyed = self._training_features(tokens, labels)
        keyed.keys[~known.repeat(np.diff(keyed.starts))] = 0
        rows = self.model.features.add(keyed)
        return Rows(rows.starts[np.append(known, True)], rows.features), tags[known]

    def _judge(self, dev: Sequence[Pair]) -> Judge:
        """Exact-span F1. spaCy's scorer would take longer over one epoch than training does."""
        labels = self._labels + sorted(self._gold_labels(dev).difference(self._labels))
        tokens = self._tokens([example.predicted for example in dev])
        types, begins = trim_spaces(*gold_spans(dev, labels), tokens.is_space)
        gold, is_closed = spans_of(types, begins), types == UNKNOWN

        def judge(weights: Weights) -> float:
            counts = PRFScore()
            counts.score_set(spans_of(*self._decode(tokens, is_closed, weights)), gold)
            return counts.fscore

        return judge

    def _annotate(self, docs: Sequence[Doc]) -> None:
        tokens, presets = self._tokens(docs), Presets(docs)
        types, begins = self._decode(tokens, presets.is_closed, self.model.weights)
        presets.add(types, begins, self._labels, tokens.starts)

    def _decode(self, tokens: Tokens, is_closed: Flags, weights: Weights) -> tuple[Ids, Flags]:
        tagging = self._tagging_for(weights, tokens.lexicon)
        scores = score(tagging.features(tokens), weights.matrix)
        scores += tagging.tags.token_mask(tokens.is_space, is_closed, tokens.starts)
        tags = decode_greedily(scores, tagging.transitions, tokens.starts)
        return trim_spaces(*tagging.tags.decode(tags), tokens.is_space)

    def _tokens(self, docs: Sequence[Doc]) -> Tokens:
        return Tokens(docs, self._current_lexicon())

    def _tagging_for(self, weights: Weights, lexicon: Lexicon) -> Tagging:
        tagging = self._tagging
        if not tagging or tagging.weights is not weights or tagging.features.lexicon is not lexicon:
            tag_set = self._tag_set()
            learned = score(weights.features.find(_transition_features(tag_set)), weights.matrix)
            features = KnownFeatures(self._token_templates, weights.features, lexicon)
            tagging = Tagging(weights, features, tag_set, learned + tag_set.transition_mask())
            self._tagging = tagging
        return tagging


def _transition_features(tag_set: TagSet) -> KeyedRows:
    """A row for each previous tag, and last for the start symbol, with that one feature."""
    previous = [*tag_set.names, START]
    return KeyedRows(
        np.arange(len(previous) + 1, dtype=np.int64),
        np.array([feature_key(PREVIOUS_LABEL, tag) for tag in previous], dtype=np.uint64),
        lambda positions: [f"{PREVIOUS_LABEL}={previous[i]}" for i in positions],
    )
