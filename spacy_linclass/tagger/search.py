"""The tagger's part in the search for conjunctions: cross-validating a list of templates."""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from spacy_linclass.features.templates.search import Trial, select_conjunctions
from spacy_linclass.tagger.gold import TaggedDoc, labels_in
from spacy_linclass.tagger.tagger import Tagger

SEARCH_FOLDS = 3
FEWEST_TEXTS = 20


def search_templates(tagger: Tagger, corpus: Sequence[TaggedDoc], seconds: float) -> list[str]:
    if len(corpus) < SEARCH_FOLDS:
        raise ValueError(f"The search holds data out, and needs {SEARCH_FOLDS} or more examples.")
    groups = _copies(corpus)
    in_folds = [groups[fold::SEARCH_FOLDS] for fold in range(SEARCH_FOLDS)]
    folds = [[each for group in fold for each in group] for fold in in_folds]
    sizes = [len(group) for fold in in_folds for group in fold]
    group_of = np.repeat(np.arange(len(groups)), sizes)
    labels = sorted(labels_in(corpus))
    # Plain trials are faster. They have no threshold, so they must not favour recall.
    plain = replace(tagger.settings, augment=False, calibrate=False, miss_cost=1)

    def try_out(templates: list[str]) -> Trial:
        mistakes, gold_types, found_types = [], [], []
        for fold in folds:
            trial = tagger.untrained(replace(plain, templates=templates))
            trial.add_labels(labels)
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # or each would be repeated for every trial
                trial.fit([doc for other in folds if other is not fold for doc in other])
            tokens, gold, is_known = trial.gold_batch(fold)
            found = trial.predict(tokens, ~is_known, 0.0)
            starts = [start for start, _, _ in found.as_set() ^ gold.as_set()]
            mistakes.append(np.histogram(starts, tokens.starts)[0].astype(np.float64))
            gold_types.append(gold.type_of_each_token(is_known))
            found_types.append(found.type_of_each_token(is_known))
        right, answers = np.concatenate(gold_types), np.concatenate(found_types)
        wrong, one_of = np.flatnonzero(answers != right), np.eye(len(labels) + 1)
        # Copies are no further evidence that a gain is more than chance.
        by_text = np.bincount(group_of, np.concatenate(mistakes)) / sizes
        return Trial(by_text, wrong, one_of[right[wrong]] - one_of[answers[wrong]])

    all_tokens = tagger.tokens([each.doc for fold in folds for each in fold])
    return select_conjunctions(tagger.settings.templates, all_tokens, try_out, seconds)


def _copies(corpus: Sequence[TaggedDoc]) -> list[list[TaggedDoc]]:
    """Those of each text share a fold, or a conjunction would win by remembering them.

    With few different texts, the folds would share too little to learn from each other.
    """
    copies = defaultdict(list)
    for each in corpus:
        copies[tuple(token.lower for token in each.doc if not token.is_space)].append(each)
    return list(copies.values()) if len(copies) >= FEWEST_TEXTS else [[each] for each in corpus]
