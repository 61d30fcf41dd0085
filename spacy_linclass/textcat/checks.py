"""Completing and checking the categorizer's settings."""

from dataclasses import replace

from spacy_linclass.features.attributes.catalog import get_attribute
from spacy_linclass.features.attributes.lists import is_resource
from spacy_linclass.features.documents.weighting import WEIGHTINGS
from spacy_linclass.learners.catalog import get_learner
from spacy_linclass.learners.checks import check_choice, checked_count, checked_sample_weight
from spacy_linclass.textcat.choices import USUAL
from spacy_linclass.textcat.settings import LEARNER_DEFAULTS, CategorizerSettings
from spacy_linclass.training.settings import AUTO

MAX_NGRAM = 10


def checked(given: CategorizerSettings) -> CategorizerSettings:
    """A copy in which nothing is AUTO. Textbook naive Bayes keeps raw counts."""
    given = replace(given, **{k: v for k, v in USUAL.items() if getattr(given, k) is AUTO})
    learner = get_learner(given.learner, LEARNER_DEFAULTS)
    settings = replace(
        given,
        learner=learner,
        word_ngrams=_checked_sizes("word_ngrams", given.word_ngrams),
        char_ngrams=_checked_sizes("char_ngrams", given.char_ngrams),
        word_skips=checked_count("word_skips", given.word_skips, low=0, high=MAX_NGRAM),
        min_count=checked_count("min_count", given.min_count, low=1),
        class_weights=_checked_class_weights(given.class_weights),
        text_columns=_checked_names("text_columns", given.text_columns),
        feature_columns=_checked_names("feature_columns", given.feature_columns),
    ).completed(
        weighting="counts" if learner.counts_once else "tfidf",
        log_count_ratios=not learner.counts_once,
    )
    get_attribute(settings.attribute)
    if is_resource(settings.attribute):
        raise ValueError(f"Only the tagger reads {settings.attribute!r}. Use `extra_features`.")
    check_choice("weighting", settings.weighting, tuple(WEIGHTINGS))
    has_ngrams = given.word_ngrams or settings.word_skips or given.char_ngrams
    if not (has_ngrams or given.extra_features or given.feature_columns):
        raise ValueError("There are no features. Set `word_ngrams` or `char_ngrams`.")
    if settings.log_count_ratios and learner.counts_once:
        raise ValueError(
            "`log_count_ratios` lends naive Bayes's counts to the other learners only."
        )
    return settings


def _checked_class_weights(weights: str | dict[str, float] | None) -> str | dict[str, float] | None:
    if isinstance(weights, dict):
        return {x: checked_sample_weight(f"class_weights.{x}", each) for x, each in weights.items()}
    if weights not in (None, "balanced"):
        raise ValueError(
            '`class_weights` must be "balanced", or a weight for some labels, such as '
            f'{{"spam": 3}}; not {weights!r}.'
        )
    return weights


def _checked_names(name: str, columns: list[str]) -> list[str]:
    if isinstance(columns, str) or not all(isinstance(each, str) and each for each in columns):
        raise ValueError(f'`{name}` must be a list of names, such as ["body"]; not {columns!r}.')
    return list(dict.fromkeys(columns))


def _checked_sizes(name: str, bounds: list[int]) -> list[int]:
    sizes = [int(size) for size in bounds]
    if sizes and (len(sizes) != 2 or not 1 <= sizes[0] <= sizes[1] <= MAX_NGRAM):
        raise ValueError(
            f"`{name}` must be the shortest and the longest n-gram, from 1 to {MAX_NGRAM}, such as "
            f"[1, 2], or [] for none; not {bounds}."
        )
    return sizes
