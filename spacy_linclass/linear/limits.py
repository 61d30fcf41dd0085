"""Sizes past which a model is refused, before memory or arithmetic gives out."""

MAX_CELLS = 250_000_000
"""In one table of features, or of training rows, by outputs: 1 GB. Training holds about six."""

MAX_WEIGHT = 1e9
"""Far above any trained weight or feature's value, and low enough that no score overflows."""


def check_table(n_features: int, n_outputs: int) -> None:
    _check(
        n_features,
        "features",
        n_outputs,
        "Use fewer labels or fewer features: in a categorizer a higher `min_count`, "
        "`char_ngrams = []` or on a stream a lower `max_features`; in a tagger fewer templates.",
    )


def check_rows(n_rows: int, n_outputs: int) -> None:
    advice = "Train in smaller batches, with `spacy train` or nlp.update."
    _check(n_rows, "documents or tokens", n_outputs, advice)


def _check(n: int, what: str, n_outputs: int, advice: str) -> None:
    if n * n_outputs > MAX_CELLS:
        raise ValueError(
            f"{n:,} {what} by {n_outputs:,} outputs make a table of {n * n_outputs:,} cells, and "
            f"the limit is {MAX_CELLS:,}. {advice}"
        )
