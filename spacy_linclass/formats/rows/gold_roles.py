"""Which columns of named rows hold the labels, the spans or the tags."""

from collections.abc import Sequence

from spacy_linclass.formats.columns import (
    ENTITY_TAG_NAMES,
    LABEL_NAMES,
    SPAN_NAMES,
    TAG_NAMES,
    among,
    as_list,
)
from spacy_linclass.formats.plan import Role
from spacy_linclass.formats.rows.assignment import Assignment
from spacy_linclass.formats.rows.cells import (
    holds_flags,
    holds_names,
    is_list,
    is_object,
    value_of,
)
from spacy_linclass.formats.rows.entities import holds_spans, holds_tags, layer_of, tags_in
from spacy_linclass.formats.rows.table import Table


def find_gold(roles: Assignment) -> None:
    table, tool, free = roles.table, roles.tool, roles.candidates()
    if chosen := _pointed_at(roles) or _trained(roles, free):
        _take_chosen(roles, chosen)
        if not (tool.picks_answers or roles.having(Role.SPANS, Role.TAGS)):
            roles.give(Role.SPANS, _span_columns(table, roles.candidates()))
    elif (answers := tool.answers(table, free)) is not None:
        for name in answers:
            roles.give(_role(table, name), [name])
    else:
        _take_usual(roles, free)
    if not tool.picks_answers:
        _check_one_list_of_spans(roles)


def take_left_over(roles: Assignment) -> None:
    """True and false answer the column's name, while 1 and 0, or yes and no, are two labels. But a
    model's data is read as it was in training."""
    table, known = roles.table, roles.request.training.labels
    others = [name for name in roles.candidates() if not table.holds(name, is_object)]
    if len(others) == 1 and not roles.tool.picks_answers:
        [name], counts = others, table.counts(others[0])
        roles.give(_role(table, name), others)
        if table.heading(name) and holds_flags(counts) and known.isdisjoint(counts):
            are_truths = {value.lower() for value in counts} <= {"true", "false"}
            roles.flags = others * (are_truths or name in known)


def flag_columns(roles: Assignment, free: Sequence[str]) -> list[str]:
    """The columns of true and false, if there are several."""
    counts = {name: roles.table.counts(name) for name in free if roles.table.heading(name)}
    if len(flags := [name for name in counts if holds_flags(counts[name])]) < 2:
        return []
    for name in (name for name in counts if name not in flags and roles.request.needs_labels):
        if holds_names(counts[name]):
            raise ValueError(
                f"{roles.table.file}: the labels could be in one column, or be the names of "
                f"several. Say which: --label-column {name!r} or --label-column "
                f"{','.join(flags)!r}."
            )
        if holds_flags(counts[name], share=0.4) and not all(map(str.isdecimal, counts[name])):
            problem = f"the column {name!r} holds more than true and false, and is no label"
            roles.doubt(f"{problem}; --label-column can list it with the others")
    return flags


def _pointed_at(roles: Assignment) -> list[str]:
    """Commas part several columns, unless they are part of one's name."""
    given = roles.request.options.label_column
    is_one = not isinstance(given, str) or among(roles.headings, [given])
    wanted = as_list(given) if is_one else [part.strip() for part in str(given).split(",")]
    found = [name for each in wanted for name in roles.pointed_at(each, "label")]
    return found if len(found) == len(wanted) else []


def _trained(roles: Assignment, free: Sequence[str]) -> list[str]:
    """It settles only what the names leave open: a `label` that is filled in is always meant."""
    table, trained = roles.table, roles.request.training.label_column
    is_settled = roles.tool.picks_answers or any(map(table.values, among(free, ["label"])))
    found = [name for name in free if table.heading(name) == trained and table.values(name)]
    return found if len(found) == 1 and not (is_settled or roles.having(Role.TOKENS)) else []


def _take_chosen(roles: Assignment, chosen: list[str]) -> None:
    table = roles.table
    for name in chosen:
        role = Role.TAGS if _goes_with_tokens(roles, name) else _role(table, name)
        if role is not Role.LABEL and chosen[1:] and not roles.tool.picks_answers:
            raise ValueError(
                f"{table.file}: a column of entities cannot be read beside other label columns. "
                "Give --label-column just one, or call a column of spans `entities`."
            )
        roles.give(role, [name])
    roles.flags = [name for name in chosen if chosen[1:] and holds_flags(table.counts(name))]


def _take_usual(roles: Assignment, free: list[str]) -> None:
    table = roles.table
    spans = _span_columns(table, free)
    if tags := not any(holds_spans(table, x) for x in spans) and _tag_columns(roles, free):
        roles.give(Role.TAGS, tags[:1])
        spans, free = [], [name for name in free if not table.holds(name, is_list)]
    # Prodigy's list `accept` is what was chosen. `cats` yields to a `label` beside it.
    accept = [name for name in among(free, ["accept"]) if table.holds(name, is_list)]
    cats = [
        x for x in among(free, ["cats"]) if table.holds(x, is_list) or table.holds(x, is_object)
    ]
    labels = accept or roles.usual(free, ["label"]) or cats or roles.usual(free, LABEL_NAMES)
    if not (labels or spans or tags):
        labels = roles.usual(roles.having(Role.TEXT, Role.FEATURE), LABEL_NAMES)
    for name in roles.only(labels, "label"):
        # Beside spans, lists that are all empty say nothing of categories.
        if not spans or any(value != [] for value in table.values(name)):
            roles.give(_role(table, name), [name])
    roles.give(Role.SPANS, spans)
    if not (labels or spans or tags):
        roles.flags = flag_columns(roles, free)
        roles.give(Role.LABEL, roles.flags)


def _role(table: Table, name: str) -> Role:
    if holds_tags(table, name):
        return Role.TAGS
    return Role.SPANS if holds_spans(table, name) or _span_columns(table, [name]) else Role.LABEL


def _span_columns(table: Table, free: Sequence[str]) -> list[str]:
    """Under such a name, lists are spans even if all are empty, or of a shape that is unknown."""

    def may_be_spans(name: str) -> bool:
        lists = list(filter(is_list, table.values(name)))
        return bool(lists) and all(is_object(item) for each in lists for item in each)

    return [x for x in among(free, SPAN_NAMES) if holds_spans(table, x) or may_be_spans(x)]


def _tag_columns(roles: Assignment, free: Sequence[str]) -> list[str]:
    """Tags by name come first. Beside a category, other lists may be parts of speech."""
    table = roles.table
    found = [name for name in among(free, TAG_NAMES) if _goes_with_tokens(roles, name)]
    if any(not table.holds(name, is_list) for name in roles.usual(free, LABEL_NAMES)):
        found = [name for name in found if layer_of(table, name).has_signs]
    return sorted(found, key=lambda name: not layer_of(table, name).cells)


def _goes_with_tokens(roles: Assignment, name: str) -> bool:
    """Beside a text and its tokens, a list may still hold categories."""
    table, tokens = roles.table, roles.having(Role.TOKENS)
    if not (tokens and table.holds(name, is_list)) or holds_spans(table, name):
        return False
    pairs = ((tags_in(x.cells.get(name)), value_of(x.cells.get(tokens[0]))) for x in table.rows)
    fitting = [tags for tags, words in pairs if is_list(words) and len(tags) == len(words)]
    repeats = any(len(set(map(repr, tags))) < len(tags) for tags in fitting)
    is_by_token = 2 * len(fitting) > len(table.rows) and (repeats or not roles.having(Role.TEXT))
    return is_by_token or bool(among([name], ENTITY_TAG_NAMES)) or layer_of(table, name).has_signs


def _check_one_list_of_spans(roles: Assignment) -> None:
    """Rows may differ in the key of their spans, but two lists in one row are rivals."""
    names = roles.having(Role.SPANS)
    for row in roles.table.rows if names[1:] else ():
        values = {name: value_of(row.cells.get(name)) for name in names}
        filled = {repr(value): name for name, value in values.items() if is_list(value) and value}
        roles.only(list(filled.values()), "label")
