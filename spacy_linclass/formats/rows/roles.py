"""The role of each column of named rows, whether they come from a table, a sheet or JSON.

A flag decides first, then the model's training, then the tool, then the usual names. A column that
is left over gets a role only if it is the only one, and two that fit are a question.
"""

from spacy_linclass.data.faults import NoLabelsError
from spacy_linclass.formats.columns import (
    LABEL_NAMES,
    SPAN_NAMES,
    TAG_NAMES,
    TEXT_NAMES,
    TOKEN_NAMES,
    among,
    as_list,
    named,
    plain_name,
)
from spacy_linclass.formats.options import Request
from spacy_linclass.formats.plan import GOLD, Role
from spacy_linclass.formats.rows.assignment import Assignment
from spacy_linclass.formats.rows.cells import (
    are_strings,
    holds_prose,
    is_list,
    is_number,
    is_object,
)
from spacy_linclass.formats.rows.gold_roles import find_gold, flag_columns, take_left_over
from spacy_linclass.formats.rows.table import Table, Tool

TEXT_ENDINGS = ("text", "question", "query", "prompt", "input", "title", "subject", "headline")
"""Of names that do not settle which column is the text, but fit one."""


def resolve(table: Table, request: Request, tool: Tool) -> Assignment:
    roles = Assignment(table, request, tool)
    roles.point(Role.FEATURE, request.feature_columns)
    _find_text(roles)
    roles.point(Role.ID, as_list(request.options.id_column))
    if not roles.having(Role.ID):
        # A later row of JSON may have one.
        roles.give(Role.ID, roles.usual(table.names, ["id"])[:1] or ["id"] * table.is_json)
    if request.needs_labels:
        find_gold(roles)
    if not roles.having(Role.TEXT, Role.TOKENS):
        _take_left_over_text(roles)
    elif request.needs_labels and not roles.having(*GOLD):
        take_left_over(roles)
    _check(roles)
    roles.give(Role.BOOKKEEPING, list(filter(roles.is_bookkeeping, roles.free())))
    roles.give(Role.LEFT_OUT, roles.free())
    return roles


def _find_text(roles: Assignment) -> None:
    """It may be a list of tokens, or have one beside it."""
    table = roles.table
    roles.point(Role.TEXT, roles.request.text_columns or _trained_text(roles))
    if not roles.having(Role.TEXT):
        free = [name for name in roles.free() if not table.holds(name, _is_nested)]
        usual = roles.usual(free, TEXT_NAMES) or among(free, roles.tool.text_names)
        usual = usual or roles.usual(roles.having(Role.FEATURE), TEXT_NAMES)
        roles.give(Role.TEXT, roles.only(usual, "text"))
    texts = roles.having(Role.TEXT)
    lists = [x for x in (*texts, *among(roles.free(), TOKEN_NAMES)) if table.holds(x, are_strings)]
    if lists and not texts[1:]:
        roles.columns = [x for x in roles.columns if (x.name, x.role) != (lists[0], Role.TEXT)]
        roles.give(Role.TOKENS, lists[:1])


def _is_nested(value: object) -> bool:
    return isinstance(value, dict | list) and not are_strings(value)


def _trained_text(roles: Assignment) -> list[str]:
    """The model's text column, if this table has it. Its number is trusted only where there is no
    header, and no other column holds phrases."""
    table, trained = roles.table, roles.request.training.columns.text[:1]
    if table.has_header:
        return [name for name in trained if len(named(roles.headings, name)) == 1]
    found = [name for name in table.names if table.holds(name, lambda value: " " in str(value))]
    return found if found == list(trained) else []


def _take_left_over_text(roles: Assignment) -> None:
    table, request, free = roles.table, roles.request, roles.candidates()
    if request.needs_labels:
        gold = roles.having(*GOLD)
        if not (roles.tool.picks_answers or len(gold) > len(among(gold, SPAN_NAMES))):
            return
    else:
        gold = roles.usual(free, LABEL_NAMES) + among(free, (*SPAN_NAMES, *TAG_NAMES))
        gold = gold or flag_columns(roles, free)
    kinds = (is_object, is_list, is_number) if gold or roles.tool.picks_answers else (is_object,)
    others = [x for x in free if x not in gold and not any(table.holds(x, kind) for kind in kinds)]
    others = [x for x in others if gold[1:] and plain_name(x).endswith("text")] or others
    if len(others) != 1 or not (gold or table.has_header):
        return
    roles.give(Role.TEXT, others)
    if not request.needs_labels:  # so no score would show that customers' names were classified
        [name], trained = others, request.training.columns.text
        is_evident = plain_name(name).endswith(TEXT_ENDINGS) or holds_prose(table.counts(name))
        if trained and not is_evident:
            raise roles.question(
                f"there is no column {trained[0]!r}, or other one of texts", "text"
            )
        roles.doubt(f"the column {name!r} is read as the text; --text-column names another")


def _check(roles: Assignment) -> None:
    table, request, gold = roles.table, roles.request, roles.having(*GOLD)
    lacks_gold = request.needs_labels and not gold
    lacking = ["text"] * (not roles.having(Role.TEXT, Role.TOKENS))
    if lacking := lacking + ["label"] * (lacks_gold and not request.options.keep_unlabelled):
        teller = "name" if table.is_json else "header"
        problem = f"no {teller} tells which column is the {' and which the '.join(lacking)}"
        error = roles.question(problem, *lacking)
        raise NoLabelsError(*error.args) if lacks_gold else error
    for role, what in (Role.TEXT, "the text"), (Role.FEATURE, "a feature"):
        if both := [name for name in roles.having(role) if name in gold]:
            raise ValueError(
                f"{table.file}: {both[0]!r} cannot be both {what} and the label. "
                "--label-column names another."
            )
    for name in among(roles.having(Role.TEXT, Role.FEATURE), roles.tool.bookkeeping):
        if not any(among([name], trained) for trained in request.training.columns):
            flag = "--text-column" if name in roles.having(Role.TEXT) else "--feature-column"
            raise ValueError(
                f"{table.file}: {name!r} is a field of {roles.tool.name}'s own. New texts will not "
                f"have it, and it may give the label away. Drop {flag} {name}."
            )
    if roles.having(Role.SPANS, Role.TAGS) and roles.having(Role.TEXT)[1:]:
        raise ValueError(
            f"{table.file} marks entities, whose places count in one text, and there are "
            f"several text columns: {roles.having(Role.TEXT)}. Give --text-column once."
        )
