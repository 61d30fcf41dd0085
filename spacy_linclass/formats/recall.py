"""What a model keeps of the plan of its training, and which of that holds for other data."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from spacy_linclass.data.origin import STANDARD_STREAM
from spacy_linclass.formats.catalog import BY_SUFFIX
from spacy_linclass.formats.columns import column_number
from spacy_linclass.formats.options import ReadOptions, Request, Training
from spacy_linclass.formats.plan import USED, Plan, Role

OF_LABELS = ("label_separator", "fields", "spans_key")
OF_LAYOUT = ("format", "text_column", "label_column", "header", "lines", "offsets", "sheet")
"""What the labels mean holds for any file. The layout holds only for one with the same ending."""
FOUND_SEPARATOR = "found_separator"


def kept(path: Path, plans: Sequence[Plan]) -> dict[str, Any]:
    """As plain data, for a pipeline's meta. Older pipelines have all but `plan`."""
    plan = plans[0]
    result = {name: getattr(plan.request.options, name) for name in (*OF_LABELS, *OF_LAYOUT)}
    if found := next(filter(None, (each.label_separator for each in plans)), None):
        result |= {"label_separator": found, FOUND_SEPARATOR: True}
    roles = {role.value: names for role in USED if (names := plan.names(role))}
    return result | {"suffix": path.suffix.lower(), "plan": {"format": plan.format, **roles}}


def recalled(
    kept: Mapping[str, Any], path: Path, options: ReadOptions, training: Training
) -> Request:
    """A request for labelled data, in which training fills in the options that are not given."""
    names, suffix, label = list(OF_LABELS), path.suffix.lower(), kept.get("label_column")
    if path != STANDARD_STREAM and kept.get("suffix") == suffix:
        names += OF_LAYOUT
    elif suffix in BY_SUFFIX and label and column_number(label) is None:
        names.append("label_column")  # a name, unlike a number, holds in any table
    # A categorizer knows its text columns by name, and finds them in any order.
    if training.columns.text not in [(), (kept.get("text_column"),)]:
        names = [name for name in names if name != "text_column"]
    values = {x: kept[x] for x in names if getattr(options, x) is None and kept.get(x) is not None}
    labels = kept.get("plan", {}).get(Role.LABEL.value, [])
    training = replace(
        training,
        label_column=labels[0] if len(labels) == 1 else None,
        found_separator=FOUND_SEPARATOR in kept,
    )
    return Request(replace(options, **values), True, training, tuple(values))
