"""Sizes past which a model is refused, before memory or arithmetic gives out."""

MAX_CELLS = 250_000_000
"""In one table of features, or of training rows, by outputs: 1 GB. Training holds about six."""

DENSE_CELLS, DENSE_LABELS = 80_000_000, 1000
"""From either on, a categorizer keeps sparse weights, where its learner allows it."""

MAX_WEIGHT = 1e9
"""Far above any trained weight or feature's value, and low enough that no score overflows."""


def check_table(n_features: int, n_outputs: int) -> None:
    _check(
        n_features,
        "features",
        n_outputs,
        "Use fewer labels or fewer features: in a categorizer a higher `min_count`, "
        "`char_ngrams = []` or on a stream a lower `max_features`; in a tagger fewer templates.",
        MAX_CELLS,
    )


def check_rows(n_rows: int, n_outputs: int, *, one_label: bool = False) -> None:
    advice = "Train in smaller batches, with `spacy train` or nlp.update."
    limit = MAX_CELLS * (2 if one_label else 1)  # which takes bytes where others take floats
    _check(n_rows, "documents or tokens", n_outputs, advice, limit)


def _check(n: int, what: str, n_outputs: int, advice: str, limit: int) -> None:
    if n * n_outputs > limit:
        raise ValueError(
            f"{n:,} {what} by {n_outputs:,} outputs make a table of {n * n_outputs:,} cells, and "
            f"the limit is {limit:,}. {advice}"
        )
