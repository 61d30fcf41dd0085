"""The categorizer's settings, checked."""

from dataclasses import dataclass, fields
from typing import Any

from spacy_linclass.features.attributes import get_attribute
from spacy_linclass.features.resources import is_resource
from spacy_linclass.features.weighting import WEIGHTINGS
from spacy_linclass.learners.catalog import get_learner
from spacy_linclass.learners.learner import MAX_IMPORTANCE, checked_number
from spacy_linclass.pipeline.defaults import CATEGORIZER_LEARNERS
from spacy_linclass.pipeline.settings import Settings, check_choice, checked_count

MAX_NGRAM = 10


@dataclass
class CategorizerSettings(Settings):
    attribute: str
    word_ngrams: list[int]
    word_skips: int
    char_ngrams: list[int]
    has_extra_features: bool
    weighting: str
    min_count: int
    max_features: int
    log_count_ratios: bool
    class_weights: str | dict[str, float] | None
    calibrate: bool

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "CategorizerSettings":
        """Resolve the settings that were left as null: textbook naive Bayes keeps raw counts."""
        learner = get_learner(config["learner"], CATEGORIZER_LEARNERS)
        values: dict[str, Any] = {
            "weighting": "counts" if learner.counts_once else "tfidf",
            "log_count_ratios": not learner.counts_once,
            "class_weights": None,
            "has_extra_features": config["extra_features"] is not None,
        }
        values |= {name: value for name, value in config.items() if value is not None}
        values["learner"] = learner
        return cls(**{field.name: values[field.name] for field in fields(cls)})

    def __post_init__(self) -> None:
        super().__post_init__()
        get_attribute(self.attribute)
        if is_resource(self.attribute):
            raise ValueError(f"Only the tagger reads {self.attribute!r}. Use `extra_features`.")
        check_choice("weighting", self.weighting, tuple(WEIGHTINGS))
        self.word_ngrams = _checked_sizes("word_ngrams", self.word_ngrams)
        self.char_ngrams = _checked_sizes("char_ngrams", self.char_ngrams)
        self.word_skips = checked_count("word_skips", self.word_skips, low=0, high=MAX_NGRAM)
        self.min_count = checked_count("min_count", self.min_count, low=1)
        self.max_features = checked_count("max_features", self.max_features, low=2)
        if not (self.word_ngrams or self.word_skips or self.char_ngrams or self.has_extra_features):
            raise ValueError("There are no features. Set `word_ngrams` or `char_ngrams`.")
        if self.log_count_ratios and self.learner.counts_once:
            raise ValueError(
                "`log_count_ratios` lends naive Bayes's counts to the other learners only."
            )
        if isinstance(self.class_weights, dict):
            self.class_weights = {
                label: checked_number(
                    f"class_weights.{label}", weight, low=0, low_allowed=False, high=MAX_IMPORTANCE
                )
                for label, weight in self.class_weights.items()
            }
        elif self.class_weights not in (None, "balanced"):
            raise ValueError(
                '`class_weights` must be "balanced", or a weight for some labels, such as '
                f'{{"spam": 3}}; not {self.class_weights!r}.'
            )


def sizes_of(bounds: list[int]) -> range:
    return range(bounds[0], bounds[1] + 1) if bounds else range(0)


def _checked_sizes(name: str, bounds: list[int]) -> list[int]:
    sizes = [int(size) for size in bounds]
    if sizes and (len(sizes) != 2 or not 1 <= sizes[0] <= sizes[1] <= MAX_NGRAM):
        raise ValueError(
            f"`{name}` must be the shortest and the longest n-gram, from 1 to {MAX_NGRAM}, such as "
            f"[1, 2], or [] for none; not {bounds}."
        )
    return sizes
