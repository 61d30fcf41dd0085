"""The tagger's settings and their defaults. This file imports nothing compiled: factories read it.

The defaults were chosen by measurement, and none of them names a domain.
"""

from dataclasses import dataclass, field

from spacy_linclass.training.settings import AUTO, Settings, added

FORMAT_1_TEMPLATES = (
    "label[-1]",
    # The window
    *(f"lower[{offset}]" for offset in range(-3, 4)),
    *(f"shape[{offset}]" for offset in range(-2, 3)),
    *(f"{affix}{length}[0]" for affix in ("prefix", "suffix") for length in (2, 3, 4)),
    *(f"lower[{offset}]+lower[{offset + 1}]" for offset in range(-2, 2)),
    *(f"short_shape[{i - 1}]+short_shape[{i}]+short_shape[{i + 1}]" for i in range(-1, 2)),
    "timeid[1]",
    "lower[-6:-1]",
    "lower[1:6]",
    # Layout
    "trailing_space[-1]",
    "trailing_space[0]+short_shape[1]+trailing_space[1]",
    "previous_word[0]",
    "next_word[0]",
    "previous_line_head[0]",
    "line_head[0]",
    "next_line_head[0]",
    # The word's other mentions in the document
    "first_previous_word[0]",
    "first_next_word[0]",
    *(f"{name}[{i}]" for name in ("first_line_head", "mentions", "seen_in_lower") for i in (0, 1)),
)
"""The defaults of the first release, which the configs of its pipelines spell out."""

DEFAULT_TEMPLATES = (
    *FORMAT_1_TEMPLATES,
    # Past any markup
    *(f"{name}[0]" for name in ("previous_token", "next_token", "before_name", "after_name")),
    *(f"{name}[0]" for name in ("last_of_name", "line_word", "heading", "first_heading")),
    *(f"clock[{offset}]" for offset in range(-1, 2)),
)


@dataclass
class TaggerSettings(Settings):
    """docs/reference/tagger.md describes each."""

    multiclass: str = AUTO
    scheme: str = "biewo"
    decoder: str = "greedy"
    objective: str = "token"
    templates: list[str] = field(default_factory=lambda: list(DEFAULT_TEMPLATES))
    miss_cost: float = AUTO
    no_tag: bool = False
    word_lists: dict[str, str] = AUTO
    pairing: str = added("sum", before="scan")
    normalize: bool = added(True, before=False)
    augment: bool = added(AUTO, before=False)
    """Stays AUTO where the corpus is to decide."""
    calibrate: bool = added(True, before=False)


# By objective. A learner that is given by name takes the first in place of its own defaults.
LEARNER_DEFAULTS = {
    "token": {"naive_bayes": {"alpha": 0.01}},
    "sequence": {"svm": {"learn_rate": 0.3}, "logistic": {"learn_rate": 2.0}},
}
EPOCHS = {"token": 10, "sequence": 20}
MISS_COSTS = {
    "token": {"perceptron": 2.0, "svm": 4.0, "logistic": 2.0},
    "sequence": {"svm": 2.0, "logistic": 3.0},
}
