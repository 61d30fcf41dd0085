"""Defaults that were chosen by measurement. None of them names a domain."""

# What a learner that is given by name takes in place of its own defaults.
TAGGER_LEARNERS = {
    "token": {"naive_bayes": {"alpha": 0.01}},
    "sequence": {"svm": {"learn_rate": 0.3}, "logistic": {"learn_rate": 2.0}},
}
CATEGORIZER_LEARNERS = {
    "naive_bayes": {"alpha": 0.1},
    "svm": {"l2": 2e-4, "learn_rate": 1.0},
    "logistic": {"l2": 2e-5, "learn_rate": 4.0},
}

TAGGER_EPOCHS = {"token": 10, "sequence": 20}
MISS_COSTS = {
    "token": {"perceptron": 2.0, "svm": 2.0, "logistic": 2.0},
    "sequence": {"svm": 1.5, "logistic": 3.0},
}

DEFAULT_TEMPLATES = (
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
