"""The plan for named rows: the tool that wrote them, their roles, and how their gold is spelled."""

from contextlib import suppress
from dataclasses import replace

from spacy_linclass.formats.offsets import (
    MarkedText,
    Unit,
    character_unit,
    given_unit,
    token_unit,
)
from spacy_linclass.formats.options import Request
from spacy_linclass.formats.plan import GOLD, Role
from spacy_linclass.formats.rows.entities import layer_of
from spacy_linclass.formats.rows.labels import Names, Spelling, flag_of, spelling_of
from spacy_linclass.formats.rows.reading import RowPlan
from spacy_linclass.formats.rows.roles import resolve
from spacy_linclass.formats.rows.table import BadRow, ReadRows, Table, Tool, sound
from spacy_linclass.formats.tokens.tags import Scheme
from spacy_linclass.formats.tools import argilla, doccano, label_studio, linclass, prodigy

TOOLS: tuple[type[Tool], ...] = (
    label_studio.Tasks,
    label_studio.FlatRows,
    prodigy.Prodigy,
    argilla.Argilla,
    doccano.Doccano,
    linclass.Linclass,
)


def plan_rows(table: Table, request: Request, description: str, rows: ReadRows) -> RowPlan:
    tool = next(filter(None, (each.recognised(table, request) for each in TOOLS)), Tool())
    table = replace(table, rows=list(sound(tool.plain(table.rows, request.needs_labels))))
    roles = resolve(table, request, tool)
    spellings: dict[str, Spelling] = {name: flag_of(table, name) for name in roles.flags}
    for name in (name for name in roles.having(Role.LABEL) if name not in roles.flags):
        spellings[name], doubts = spelling_of(table, name, request, tool)
        roles.doubts += doubts
    separators = (x.separator for x in spellings.values() if isinstance(x, Names) and x.separator)
    plan = RowPlan(
        description=description + f" from {tool.name}" * bool(tool.name),
        request=request,
        columns=tuple(roles.columns),
        doubts=tuple(roles.doubts),
        noun="key" if table.is_json else "column",
        has_gold=bool(roles.having(*GOLD)),
        label_separator=next(separators, None) if request.options.label_separator is None else None,
        asks_each_label=tool.asks_each_label,
        rows=rows,
        tool=tool,
        keeps_spaces=table.is_json or bool(roles.having(Role.SPANS)),
        spellings=spellings,
    )
    for name in plan.names(Role.TAGS):
        plan = replace(plan, scheme=_scheme(table, name))
    if plan.names(Role.SPANS) and (unit := _unit(table, plan)) is not Unit.CHARACTERS:
        plan = replace(plan, unit=unit, description=f"{plan.description} (offsets in {unit.value})")
    return plan


def _scheme(table: Table, name: str) -> Scheme:
    layer = layer_of(table, name)
    if any(table.values(name)) and all(map(str.isdecimal, layer.cells)):
        raise ValueError(
            f"{table.file}: {name!r} holds numbers, and the file does not say which tags they "
            f"stand for. Save names such as B-PER in their place. A Hugging Face data set has "
            f"them in features[{name!r}].feature.names."
        )
    return layer.scheme


def _unit(table: Table, plan: RowPlan) -> Unit:
    """The user's, else the tool's, else the one that fits the spans."""
    texts: list[MarkedText] = []
    for row in table.rows:
        with suppress(BadRow):
            if spans := plan.spans(row):
                texts.append(plan.marked(plan.inputs(row), row, spans))
    if texts and not any(each.marks for each in texts):
        raise ValueError(
            f"{texts[0].origin}: {plan.names(Role.SPANS)[0]!r} holds no span with a start, an end "
            "and a label. Save each as [start, end, label], or give --label-column."
        )
    # doccano keeps spans under `label`, and leaves no other sure sign.
    from_browser = plan.tool.is_in_browser or "label" in plan.names(Role.SPANS)
    unit = given_unit(plan.request) or plan.tool.unit or token_unit(texts)
    return unit or character_unit(texts, from_browser)
