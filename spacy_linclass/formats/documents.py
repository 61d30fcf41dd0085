"""Files that are documents: text, mail and HTML pages. The folder of each may be its label."""

import io
import posixpath
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum
from functools import partial
from itertools import chain, islice
from pathlib import Path, PurePosixPath

from spacy_linclass.data.categories import as_cats
from spacy_linclass.data.faults import DOUBTS, SKIPPED, DataWarning, NoLabelsError, leave_out
from spacy_linclass.data.origin import Origin
from spacy_linclass.data.record import Record
from spacy_linclass.formats import mail
from spacy_linclass.formats.columns import as_list, named
from spacy_linclass.formats.html import PAGE_ENDINGS, page_text
from spacy_linclass.formats.inline import is_tagged, without_tags
from spacy_linclass.formats.options import Request
from spacy_linclass.formats.plan import Certainty, Column, Format, Plan, Role
from spacy_linclass.formats.rows.cells import check_columns, features_of
from spacy_linclass.formats.source import Source

MAIL_COLUMNS = ("text", "sender", "date")


class Kind(Enum):
    """What a file holds."""

    TEXT = "plain text"
    MAIL = "mail"
    PAGE = "HTML"
    MAILDIR = "a Maildir"


@dataclass(frozen=True, kw_only=True)
class DocumentPlan(Plan):
    """Each file is read by its kind."""

    kinds: Mapping[str, Kind]
    """By the name of a single file, or by the paths inside a folder or an archive."""
    labels: Mapping[str, str]

    def read(self, source: Source) -> Iterator[Record]:
        features = [column.known_as for column in self.columns if column.role is Role.FEATURE]
        id_column = next(iter(self.names(Role.ID)), "")
        for name, kind in self.kinds.items():
            cats = as_cats([self.labels.get(name, "")]) or None
            for origin, text, cells in self._documents(source, name, kind):
                yield Record(
                    origin._replace(own_id=cells.get(id_column)) if id_column else origin,
                    text,
                    cats,
                    cells=cells,
                    text_columns=("text",) if self.columns else (),
                    features=features_of(cells, features),
                )

    def _documents(
        self, source: Source, name: str, kind: Kind
    ) -> Iterator[tuple[Origin, str, dict[str, str]]]:
        options = self.request.options
        if kind is Kind.TEXT:
            # Tags of the fields are taken out, so that tagged files can be tagged afresh.
            for origin, text in source.texts(name, options.lines):
                yield origin, without_tags(text, options.fields or ()), {}
        elif kind is Kind.PAGE:
            if text := page_text(source.read_bytes(name), Origin(name)):
                yield Origin(name), text, {}
            else:
                leave_out(Origin(name), SKIPPED, "the page has no text")
        else:
            yield from ((each.origin, each.text, each.cells) for each in _mails(source, name, kind))


def _mails(source: Source, name: str, kind: Kind) -> Iterator[mail.Mail]:
    if kind is Kind.MAILDIR:
        yield from mail.read_maildir(source.path / name, source.path)
        return
    with source.open(name) as file:
        start = list(islice(file, 2))
        if name.lower().endswith(mail.MBOX_ENDINGS) or mail.starts_mbox(b"".join(start)):
            yield from mail.read_mbox(chain(start, file), name)
        else:
            yield from mail.read_message(b"".join(chain(start, file)), Origin(name))


def _kinds(source: Source) -> dict[str, Kind]:
    names = source.files
    if not (source.is_collection and source.path.is_dir()):
        return {name: _kind(source, name) for name in names}
    parents = {Path(name).parent for name in names}
    holders = {Path(), *(each.parent for each in parents if each.name in ("cur", "new"))}
    boxes = {each for each in holders if mail.is_maildir(source.path / each)}
    files = (name for name in names if boxes.isdisjoint(Path(name).parents))
    kinds = {name: _kind(source, name) for name in files}
    return dict(sorted((kinds | {box.as_posix(): Kind.MAILDIR for box in boxes}).items()))


def _kind(source: Source, name: str) -> Kind:
    """By its ending, so that a text with headers stays text. An mbox often has none."""
    path = PurePosixPath(name.lower())
    is_delivered = path.parent.name in ("cur", "new") and mail.MAILDIR_NAME.match(path.name)
    if path.suffix in mail.MAIL_ENDINGS or is_delivered:
        return Kind.MAIL
    if path.suffix in PAGE_ENDINGS:
        return Kind.PAGE
    return Kind.MAIL if not path.suffix and mail.starts_mbox(_start(source, name)) else Kind.TEXT


def _start(source: Source, name: str) -> bytes:
    """The first bytes, where they can be seen without using them up."""
    if not source.is_collection and (source.is_piped or not source.path.is_file()):
        stream = source.open() if source.is_piped else None
        return stream.peek() if isinstance(stream, io.BufferedReader) else b""
    with source.open(name) as file:
        return file.read(1024)


def _folders(source: Source) -> dict[str, list[str]]:
    """The folders that each file is in, below those that all of them share."""
    parents = {}
    for name, kind in source.once(_kinds).items() if source.is_collection else ():
        parent = name if kind is Kind.MAILDIR else posixpath.dirname(name.lstrip("/"))
        is_delivered = kind is Kind.MAIL and mail.MAILDIR_NAME.match(posixpath.basename(name))
        parents[name] = posixpath.dirname(parent) if is_delivered else parent.removesuffix(".")
    shared = posixpath.commonpath(list(parents.values()) or [""])
    return {
        name: [part for part in parent.removeprefix(shared).split("/") if part]
        for name, parent in parents.items()
    }


def _columns(source: Source, request: Request) -> tuple[Column, ...]:
    """Mail has columns. In a folder that holds other files too, theirs are empty."""
    ids = list(map(str, as_list(request.options.id_column)))
    features = list(map(str, request.feature_columns))
    owner = f"The mail in {source.name}"
    check_columns(dict.fromkeys(MAIL_COLUMNS), [*features, *ids], owner)
    check_columns({"text": ""}, map(str, as_list(request.options.text_column)), owner)
    columns = [Column("text", Role.TEXT)]
    for role, wanted in (Role.FEATURE, features), (Role.ID, ids):
        columns += [Column(MAIL_COLUMNS[named(MAIL_COLUMNS, x)[0]], role, x) for x in wanted]
    used = {column.name for column in columns}
    return (*columns, *(Column(x, Role.LEFT_OUT) for x in MAIL_COLUMNS if x not in used))


def detect(source: Source, request: Request, kind: Kind | None, by_folder: bool) -> Plan:
    """A kind that the user has named holds for each file."""
    kinds = source.once(_kinds)
    if kind and request.is_given("format"):
        kinds = {name: own if own is Kind.MAILDIR else kind for name, own in kinds.items()}
    folders = _folders(source) if by_folder and request.needs_labels else {}
    labels = {name: each[0] for name, each in folders.items() if each}
    if request.needs_labels and not (labels or request.options.keep_unlabelled):
        raise NoLabelsError(
            f"{source.name} holds no labels in a format that is recognised. Sort its documents "
            "into a folder for each label, or name its format with --format."
        )
    doubts = []
    if deep := next((name for name in folders if folders[name][1:]), None):
        problem = f"the label is the outer folder {labels[deep]!r}"
        advice = "For the inner one, give that outer folder as data"
        doubts.append(DataWarning(Origin(deep), DOUBTS, f"{problem}. {advice}"))
    present = [each for each in Kind if each in kinds.values()]
    has_mail = Kind.MAIL in present or Kind.MAILDIR in present
    return DocumentPlan(
        description=FOLDERS if labels else " and ".join(each.value for each in present),
        request=request,
        columns=_columns(source, request) if has_mail else (),
        doubts=tuple(doubts),
        has_gold=bool(labels),
        kinds=kinds,
        labels=labels,
    )


def folders_certainty(source: Source, request: Request) -> Certainty:
    if not request.needs_labels:
        return Certainty.NO
    labels = {folders[0] for folders in _folders(source).values() if folders}
    return Certainty.LIKELY if len(labels) > 1 else Certainty.NO


def kind_certainty(source: Source, request: Request, kind: Kind) -> Certainty:
    """For a single file. One with inline tags is training data, whatever its ending."""
    if source.once(_kinds)[source.name] is not kind:
        return Certainty.NO
    may_be_tagged = request.needs_labels and source.suffix in (".eml", *PAGE_ENDINGS)
    if may_be_tagged and is_tagged(source.name, source.read_bytes(source.name), source.encoding):
        return Certainty.NO
    return Certainty.SURE


FOLDERS = "a folder for each label"
COLUMNS = ("text_column", "feature_column", "id_column")
FORMATS = [
    Format(
        ("folders",),
        FOLDERS,
        folders_certainty,
        partial(detect, kind=None, by_folder=True),
        options=COLUMNS,
        reads_folders=True,
    ),
    Format(
        ("text",),
        Kind.TEXT.value,
        lambda *_: Certainty.POSSIBLE,
        partial(detect, kind=Kind.TEXT, by_folder=False),
        options=(*COLUMNS, "lines"),
        reads_folders=True,
    ),
    *(
        Format(
            (name,),
            kind.value,
            partial(kind_certainty, kind=kind),
            partial(detect, kind=kind, by_folder=True),
            options=COLUMNS,
            reads_folders=True,
            is_text=False,
        )
        for name, kind in (("mail", Kind.MAIL), ("html", Kind.PAGE))
    ),
]
