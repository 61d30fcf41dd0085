"""Why a document got, or did not get, a label."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from spacy.tokens import Doc

from spacy_linclass.data.explanation import Contribution, Explanation
from spacy_linclass.features.attributes.vectors import dimensions
from spacy_linclass.features.documents.pooled_vectors import TEMPLATES, centred
from spacy_linclass.linear.arrays import Doubles, Floats
from spacy_linclass.linear.embeddings import VECTOR
from spacy_linclass.linear.rows import Rows
from spacy_linclass.linear.weights import Weights
from spacy_linclass.messages import shortened
from spacy_linclass.textcat.descriptions import AVERAGE_TEXT, describe

WordScores = tuple[str, tuple[int, ...], Doubles]
"""A name, some tokens, and what their vector adds to each label's score."""


def pooled_words(
    doc: Doc, tokens: list[int], shares: Floats, mean: Floats, weights: Weights
) -> list[WordScores]:
    """Split the scores of the pooled vectors among the words, and the mean that was taken away."""
    if not tokens:
        return []
    pools = shares.sum(axis=0)
    [rest], [factors] = centred(pools[None], mean)
    features = dimensions(TEMPLATES, shares.shape[2], weights.features.find)
    own = weights.row(features).astype(np.float64) * (features >= 0)[:, None]
    scores = (shares * factors).reshape(len(tokens), -1) @ own
    places = defaultdict(list)
    for place, token in enumerate(tokens):
        places[doc[token].text].append(place)
    return [
        (f"{VECTOR}={word}", tuple(tokens[i] for i in at), scores[at].sum(axis=0))
        for word, at in places.items()
    ] + [(AVERAGE_TEXT, (), ((rest - pools) * factors).ravel() @ own)]


def explain_category(
    doc: Doc,
    row: Rows,
    scores: Doubles,
    words: Mapping[int, Sequence[int]],
    by_word: Sequence[WordScores],
    weights: Weights,
    labels: Sequence[str],
    column: int | None,
    *,
    is_exclusive: bool,
    attribute: str,
) -> Explanation:
    """`words` holds the tokens behind each feature. An independent label's runner-up scores 0."""
    column = int(scores.argmax()) if column is None else column
    difference = np.zeros(len(labels))
    difference[column] = 1
    runner_up = f"not {labels[column]}"
    if is_exclusive:
        if len(labels) == 1:
            return Explanation(doc, None, labels[column], None, 0.0)
        second = int(np.where(difference, -np.inf, scores).argmax())
        difference[second], runner_up = -1, labels[second]
    assert row.values is not None
    amounts = row.values * (weights.row(row.features) @ difference)
    parts = [
        (weights.features.names[feature], amount, tuple(words.get(feature, ())))
        for feature, amount in zip(row.features.tolist(), amounts.tolist(), strict=True)
        if amount
    ]
    parts += [(name, float(own @ difference), tokens) for name, tokens, own in by_word]

    def spelled(tokens: Sequence[int]) -> list[str]:
        return [shortened(doc[token].lower_) for token in tokens]

    contributions = [
        Contribution(name, amount, None, tokens, *describe(name, attribute, spelled(tokens)))
        for name, amount, tokens in parts
    ]
    answer, lead = labels[column], float(scores @ difference)
    sides = answer, runner_up if is_exclusive else f"leaving out {answer}"
    return Explanation(doc, None, answer, runner_up, lead, contributions, sides=sides)
