"""The tagger's part in the search for conjunctions: cross-validating a list of templates."""

import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from spacy_linclass.data.copies import copy_groups
from spacy_linclass.data.splits import Splitter
from spacy_linclass.features.templates.search import Trial, select_conjunctions
from spacy_linclass.tagger.gold import TaggedDoc, labels_in
from spacy_linclass.tagger.tagger import Tagger

SEARCH_FOLDS = 3
FEWEST_TEXTS = 20


def search_templates(tagger: Tagger, corpus: Sequence[TaggedDoc], seconds: float) -> list[str]:
    if len(corpus) < SEARCH_FOLDS:
        raise ValueError(f"The search holds data out, and needs {SEARCH_FOLDS} or more examples.")
    splitter = Splitter(corpus, copy_groups(each.doc for each in corpus), FEWEST_TEXTS)
    folds = [splitter.fold(number, SEARCH_FOLDS)[1] for number in range(SEARCH_FOLDS)]
    groups = splitter.groups
    sizes = [len(x) for number in range(SEARCH_FOLDS) for x in groups[number::SEARCH_FOLDS]]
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
