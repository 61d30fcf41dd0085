"""The formats by name, and the two steps of reading: `detect` and `read`."""

import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

from spacy_linclass.data.faults import IDLE_OPTIONS, DataWarning
from spacy_linclass.data.origin import Origin
from spacy_linclass.data.record import Record
from spacy_linclass.formats import docbin, documents, fasttext, inline
from spacy_linclass.formats.files import check_size, file_names, unread_links
from spacy_linclass.formats.options import COLUMN_OPTIONS, Request, as_flag
from spacy_linclass.formats.plan import Certainty, Format, Plan
from spacy_linclass.formats.rows import delimited, json_rows, workbook
from spacy_linclass.formats.source import Source
from spacy_linclass.formats.tokens import conll
from spacy_linclass.formats.tools import brat

MODULES = (delimited, workbook, json_rows, fasttext, conll, brat, documents, inline, docbin)
ALL: list[Format] = [each for module in MODULES for each in module.FORMATS]
FORMATS = {name: each for each in ALL for name in each.names}
BY_SUFFIX = {suffix: each for each in ALL for suffix in each.suffixes}


def detect(source: Source, request: Request) -> Plan:
    if request.needs_labels and not source.is_piped:
        names = source.files if source.path.is_dir() else [""]
        check_size(source.name, sum((source.path / name).stat().st_size for name in names))
    chosen = _format(source, request)
    if chosen.reads_folders or not source.is_collection:
        plan = _plan(chosen, source, request)
    else:
        plan = _plan_for_each_file(chosen, source, request)
    links = unread_links(source.path) if source.is_collection else ()
    doubts = (*_idle_options(source, chosen, plan), *links, *plan.doubts)
    return replace(plan, format=chosen.names[0], doubts=doubts)


def read(source: Source, plan: Plan) -> Iterator[Record]:
    for doubt in plan.doubts:
        warnings.warn(doubt, stacklevel=2)
    return plan.read(source)


def _format(source: Source, request: Request) -> Format:
    """The one that the user named, else that of training, else the one that is surest."""
    name = request.options.format
    if name is not None and name.lower() not in FORMATS:
        raise ValueError(f"Unknown --format {name!r}. Use: {', '.join(FORMATS)}.")
    named = FORMATS[name.lower()] if name else None
    if named and request.is_given("format"):
        return named
    if told := _told_by_name(source, request):
        return told
    certainties = {each: each.certainty(source, request) for each in _candidates(source, request)}
    highest = max(certainties.values())
    if named and (certainties.get(named) or highest < Certainty.SURE):
        return named
    surest = [each for each, certainty in certainties.items() if certainty == highest]
    if set(request.recalled).intersection(COLUMN_OPTIONS):
        surest = [each for each in surest if each.has_columns] or surest
    if len(surest) > 1 and highest > Certainty.POSSIBLE:
        raise ValueError(
            f"{source.name} could be {' or '.join(each.description for each in surest)}. Say "
            f"which: {' or '.join(f'--format {each.names[0]}' for each in surest)}."
        )
    return surest[0]


def _told_by_name(source: Source, request: Request) -> Format | None:
    """A format that is not text, for a file or for a folder of such files."""
    if not source.is_collection:
        return next((x for x in ALL if not x.is_text and x.certainty(source, request)), None)
    names = source.files if source.path.is_dir() else []
    suffixes = (PurePath(name).suffix.lower() for name in names)
    counts = Counter(suffix if suffix in BY_SUFFIX else "" for suffix in suffixes)
    commonest = max(counts, key=counts.__getitem__, default="")
    if not (told := BY_SUFFIX.get(commonest)) or told.reads_folders:
        return None
    if told is not FORMATS["spacy"] and "format" not in request.recalled:
        name = commonest[1:] if commonest[1:] in FORMATS else told.names[0]
        raise ValueError(
            f"{source.name} holds {name} files. Give one of them, or --format {name} for all."
        )
    return told


def _candidates(source: Source, request: Request) -> list[Format]:
    """Flags, or an ending such as .tsv, say that the data has columns."""
    formats = [each for each in ALL if each.is_text]
    if source.is_collection:
        return [each for each in formats if each.reads_folders]
    if BY_SUFFIX.get(source.suffix) is FORMATS["json"]:
        return [FORMATS["json"]]
    has_flags = any(map(request.is_given, COLUMN_OPTIONS))
    if has_flags or source.suffix in BY_SUFFIX or delimited.names_trained_columns(source, request):
        if source.is_piped and delimited.lines_to_see(source, request) == 1:
            return [FORMATS["csv"], FORMATS["json"]]
        return [each for each in formats if each.has_columns]
    if source.is_piped and not request.needs_labels:
        # To look further would hold back the answer to the first line.
        return [FORMATS["json"], FORMATS["text"]]
    return formats


def _plan(chosen: Format, source: Source, request: Request) -> Plan:
    """WebAnno's TSV would pass for columns, with `PER[1]` and `PER[2]` as two labels."""
    has_columns = request.needs_labels and chosen.is_text and chosen.has_columns
    if has_columns and "".join(source.head(1)).startswith("#FORMAT=WebAnno"):
        raise ValueError(
            f"{source.name} is WebAnno TSV, which is not read. Export it from WebAnno or "
            "INCEpTION as CoNLL 2002."
        )
    return chosen.detect(source, request)


@dataclass(frozen=True, kw_only=True)
class EachFile(Plan):
    """A folder of files that have a plan each. It is described by the first."""

    plans: tuple[tuple[Path, Plan], ...]

    def read(self, source: Source) -> Iterator[Record]:
        for path, plan in self.plans:
            yield from read(Source(path, source.encoding, source.vocab), plan)


def _plan_for_each_file(chosen: Format, source: Source, request: Request) -> Plan:
    if not source.path.is_dir():
        raise ValueError(f"{source.name} is an archive. Unpack it to read {chosen.description}.")
    names = file_names(source.path, "*" if chosen.is_text else f"*{chosen.suffixes[0]}")
    files = (Source(source.path / name, source.encoding, source.vocab) for name in names)
    if not (plans := tuple((file.path, _plan(chosen, file, request)) for file in files)):
        raise ValueError(f"{source.name} holds no file to read as {chosen.description}.")
    first = plans[0][1]
    return EachFile(
        description=first.description,
        request=request,
        columns=first.columns,
        noun=first.noun,
        has_gold=any(plan.has_gold for _, plan in plans),
        label_separator=first.label_separator,
        asks_each_label=first.asks_each_label,
        plans=plans,
    )


def _idle_options(source: Source, chosen: Format, plan: Plan) -> Iterator[DataWarning]:
    heeded = set(chosen.options) - set(() if plan.columns else COLUMN_OPTIONS)
    for name in sorted({name for each in ALL for name in each.options} - heeded):
        if getattr(plan.request.options, name) is not None and name not in plan.request.recalled:
            problem = f"{as_flag(name)} does not apply to {chosen.description}, and is ignored"
            yield DataWarning(Origin(source.name), IDLE_OPTIONS, problem)
