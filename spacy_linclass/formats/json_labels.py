"""The ways in which JSON gives a text's categories."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from spacy_linclass.data.categories import Cats, as_cats, clean_label
from spacy_linclass.formats.columns import ROW_NUMBER
from spacy_linclass.formats.drafts import BadRow, Draft, JsonRow
from spacy_linclass.formats.source import Source
from spacy_linclass.formats.tags import are_sentence_tags, split_tags


def cats_of(labels: Any, separator: str | None) -> Cats | None:
    if isinstance(labels, dict) and isinstance(labels.get("choices"), list):
        labels = labels["choices"]  # as Label Studio wraps several
    if isinstance(labels, dict):
        known = {clean_label(label): value for label, value in labels.items() if value is not None}
        for label, value in known.items():
            if not (label and isinstance(value, int | float) and 0 <= value <= 1):
                raise BadRow(f"the row gives {label!r} the value {value!r}, not one from 0 to 1")
        return {label: float(value) for label, value in known.items()} or None
    if isinstance(labels, list):
        if any(isinstance(label, list | dict) for label in labels):
            raise BadRow("the row's labels are not names or numbers")
        names = [str(label) for label in labels if label is not None]
        repeats_tags = len(set(names)) < len(names) and all(re.match("[BI]-", n) for n in names)
        if repeats_tags or (len(names) > 1 and "O" in names):
            raise BadRow("the row has a tag for each token, but no list 'tokens' of that length")
        return as_cats(names) if names or not labels else None
    if labels is None:
        return None
    if are_sentence_tags(split_tags(str(labels))):
        raise ValueError(
            f"The label {str(labels)[:40]!r} holds a tag for each word. For entities, give each "
            "row a list 'tokens' and a list 'tags'."
        )
    return as_cats(str(labels).split(separator) if separator else [str(labels)]) or None


def numbers_of(labels: Any) -> list[float] | None:
    is_numbers = isinstance(labels, list) and all(isinstance(x, int | float) for x in labels)
    return labels if is_numbers and labels else None


def flags_of(row: JsonRow) -> dict[str, float | None]:
    return {
        key: float(value) if value in (0, 1) else None
        for key, value in row.items()
        if value is not None and not ROW_NUMBER.fullmatch(clean_label(key))
    }


def settle_labels(drafts: Sequence[Draft], source: Source) -> None:
    """Decide from all rows what lists of numbers, true-or-false keys and empty lists mean."""
    _settle_numbers(drafts, source)
    has_spans = any(d.marks is not None or d.record.mentions is not None for d in drafts)
    sizes = [sum(value > 0 for value in d.record.cats.values()) for d in drafts if d.record.cats]
    if not (has_spans or sizes):
        _settle_flags(drafts, source)
    for draft in drafts:
        if has_spans and not sizes and draft.record.cats == {}:
            # doccano has one key for both, so its empty list is what the other rows hold.
            draft.record, draft.is_reviewed = replace(draft.record, cats=None), True
        if draft.is_reviewed and has_spans and not (draft.marks or draft.record.mentions):
            draft.marks = []
    if max(sizes, default=0) > 1:
        for draft in drafts:
            if draft.is_reviewed and draft.record.cats is None:
                draft.record = replace(draft.record, cats={})


def _settle_numbers(all_drafts: Sequence[Draft], source: Source) -> None:
    """Lists of numbers name labels, unless they give each label's value in its position."""
    drafts = [draft for draft in all_drafts if draft.numbers]
    lists = [draft.numbers or [] for draft in drafts]
    if not lists:
        return
    widths = Counter(map(len, lists))
    width = widths.most_common(1)[0][0]
    is_by_word = all(len(d.numbers or ()) == len(d.record.text.split()) for d in drafts)
    if is_by_word and len(widths) > 1 and any(len(set(each)) < len(each) for each in lists):
        raise ValueError(
            f"{source.name} has a number for each word. For entities, give each row its 'tokens', "
            "and tags by name, such as B-PER."
        )
    are_values = all(0 <= number <= 1 for each in lists for number in each)
    if not (are_values and width >= (2 if len(widths) == 1 else 3)):
        return
    is_alone = not any(draft.record.cats and not draft.numbers for draft in all_drafts)
    if not is_alone and width == 2:
        return
    if is_alone:
        source.details = "with each label named by its position in the list, from 0"
    for draft, values in zip(drafts, lists, strict=True):
        cats = {str(position): float(value) for position, value in enumerate(values)}
        # Positions mean nothing beside names, or in a list of another length.
        draft.record = replace(draft.record, cats=cats if is_alone and len(cats) == width else None)


def _settle_flags(drafts: Sequence[Draft], source: Source) -> None:
    """Where nothing else is a label, each key that is always true or false is one."""
    others = {key for draft in drafts for key, value in draft.flags.items() if value is None}
    for draft in drafts:
        if cats := cats_of({k: v for k, v in draft.flags.items() if k not in others}, None):
            draft.record = replace(draft.record, cats=cats)
            source.details = "with a key of true and false for each label"
