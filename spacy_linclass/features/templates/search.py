"""Greedy forward selection of conjunctions.

A linear model cannot say "rule A or rule B" until a rule has a feature of its own. Training with
each of a thousand conjunctions would take an hour, so they are first ranked by how well they group
the present model's mistakes, and only the best are trained with.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from spacy_linclass.features.templates.compiled import CompiledTemplates
from spacy_linclass.features.templates.parsing import LABEL, Template, Term, parse_templates
from spacy_linclass.features.tokens.tokens import Tokens
from spacy_linclass.linear.arrays import Doubles, Hashes, Positions
from spacy_linclass.linear.index import Index

PATIENCE = 12
"""Conjunctions that may fail in a row before the search gives up."""
MOST_TRIPLES = 500
STANDARD_ERRORS = 2.0
"""The gain that a conjunction must show, since among many some win by chance."""


@dataclass(frozen=True)
class Trial:
    """How some templates do on documents that were held out."""

    mistakes: Doubles
    """For each different text, its missed entities and false alarms."""
    wrong_tokens: Positions
    residuals: Doubles
    """For each wrong token, gold minus the answer."""

    def beats(self, other: "Trial") -> bool:
        gains = other.mistakes - self.mistakes
        return bool(gains.sum() > STANDARD_ERRORS * np.sqrt(np.square(gains).sum()))


def select_conjunctions(
    templates: Sequence[str], tokens: Tokens, try_out: Callable[[list[str]], Trial], seconds: float
) -> list[str]:
    """Return the templates, and after them the conjunctions of their terms that helped."""
    started = time.monotonic()
    chosen = list(templates)
    best = try_out(chosen)
    # A trial that could not finish in time is not begun.
    deadline = started + seconds - (time.monotonic() - started)
    columns = _term_keys(templates, tokens)
    tried = {frozenset(template.terms) for template in parse_templates(templates)}
    while True:
        promising = [c for c in _ranked(columns, best, deadline) if frozenset(c) not in tried]
        for terms in promising[:PATIENCE]:
            if time.monotonic() > deadline:
                return chosen
            tried.add(frozenset(terms))
            candidate = [*chosen, str(Template(terms))]
            if (trial := try_out(candidate)).beats(best):
                chosen, best = candidate, trial
                break
        else:
            return chosen


def _term_keys(templates: Sequence[str], tokens: Tokens) -> dict[Term, Hashes]:
    """Each token's key for every term that reads one offset."""
    terms = dict.fromkeys(
        term for template in parse_templates(templates) for term in template.terms
    )
    return {
        term: CompiledTemplates([Template((term,))])
        .rows(tokens)
        .keys[1::2]
        .copy()  # after the bias
        for term in terms
        if term.attribute != LABEL and len(term.offsets) == 1
    }


def _ranked(columns: dict[Term, Hashes], trial: Trial, deadline: float) -> list[tuple[Term, ...]]:
    """All pairs, and the triples that extend the best pairs, from the most promising down."""
    promise: dict[tuple[Term, ...], float] = {}

    def candidates() -> Iterator[tuple[Term, ...]]:
        yield from combinations(columns, 2)
        pairs = sorted(promise, key=promise.__getitem__, reverse=True)
        triples = (
            tuple(t for t in columns if t in (*pair, third)) for pair in pairs for third in columns
        )
        yield from [terms for terms in dict.fromkeys(triples) if len(terms) == 3][:MOST_TRIPLES]

    for terms in candidates():
        if time.monotonic() > deadline:
            break
        promise[terms] = _promise([columns[term] for term in terms], trial)
    return sorted((c for c in promise if promise[c] > 0), key=promise.__getitem__, reverse=True)


def _promise(columns: Sequence[Hashes], trial: Trial) -> float:
    """The fall in squared error if each feature took its tokens' mean residual:

        sum over features of  (|sum of residuals|² - sum of |residual|²) / (tokens + 1)

    The second term keeps a feature from getting credit for a single token.
    """
    keys = np.sum(columns, axis=0) * np.all(columns, axis=0)
    index = Index()
    features = index.add(keys[trial.wrong_tokens])[0]
    residuals, features = trial.residuals[features >= 0], features[features >= 0]
    sums = np.zeros((len(index), residuals.shape[1]))
    np.add.at(sums, features, residuals)
    own = np.bincount(features, np.square(residuals).sum(axis=1), len(index))
    sizes = np.bincount(index.find(keys) + 1, minlength=len(index) + 1)[1:]
    return float(((np.square(sums).sum(axis=1) - own) / (sizes + 1)).sum())
