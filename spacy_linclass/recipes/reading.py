"""Reading files for a pipeline, as its training data was read, and saying what was read."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

from spacy.language import Language
from spacy.tokens import Doc

from spacy_linclass.corrections.applying import corrected
from spacy_linclass.data.categories import true_labels
from spacy_linclass.data.cells import with_cells
from spacy_linclass.data.faults import NoLabelsError
from spacy_linclass.data.gold import all_spans, labels_of
from spacy_linclass.data.keys import CORPUS, READING
from spacy_linclass.formats import recall
from spacy_linclass.formats.advice import unused_columns
from spacy_linclass.formats.catalog import FORMATS, detect, read
from spacy_linclass.formats.checks import check_known_false, check_known_outside
from spacy_linclass.formats.columns import LABEL_NAMES, TEXT_NAMES, among, as_list, matches, named
from spacy_linclass.formats.dataset import as_docs, bare_doc, read_all, usable
from spacy_linclass.formats.options import ReadOptions, Request, Training, as_flag, sheets_of
from spacy_linclass.formats.plan import Plan, Reading, Role
from spacy_linclass.formats.rows.cells import check_columns, features_of, text_of
from spacy_linclass.formats.source import Source
from spacy_linclass.messages import counted, first_few, logger, warn_ignored
from spacy_linclass.pipeline.components import columns_of, fields_of, known_labels

T = TypeVar("T")

LABELS_NAMED = 12
SHOWN_CHARACTERS, SHOWN_ENTITIES = 70, 4


def read_docs(
    path: str | Path,
    nlp: Language,
    options: ReadOptions | None = None,
    *,
    keep_tokens: bool = False,
) -> list[Doc]:
    """Read labelled data in any format, as Docs with gold `cats` and `ents`.

    The pipeline tokenizes every text, unless `keep_tokens` is set and the file has its own tokens.
    A table is read by the columns of the pipeline's categorizer, if it has any.
    """
    options = options or ReadOptions()
    request = Request(options, needs_labels=True, training=_training(nlp))
    readings = _readings([Path(path)], nlp, options, lambda source: detect(source, request))
    docs = as_docs(readings, nlp, keep_tokens)
    for check in (check_known_outside, check_known_false):
        try:
            check(docs)
        except ValueError as error:  # the Docs may be meant to join others
            warnings.warn(str(error), stacklevel=2)
    return docs


def doc_from_row(nlp: Language, row: Mapping[str, Any]) -> Doc:
    """A Doc for `nlp(doc)` or `nlp.pipe`, from the columns that the pipeline was trained on.

    The row is any mapping from the names of columns to cells, or a row of pandas.
    """
    named: Any = row._asdict() if hasattr(row, "_asdict") else row  # as `itertuples` gives it
    if not hasattr(named, "keys") or getattr(named, "ndim", 1) != 1:
        raise TypeError(
            f"Give one row with named cells, such as a dict, not a {type(row).__name__}."
        )
    cells, columns = {str(name): cell for name, cell in dict(named).items()}, columns_of(nlp)
    usual = among((name for name, cell in cells.items() if cell is not None), TEXT_NAMES)
    text = columns.text or usual[:1] or TEXT_NAMES[:1]
    check_columns(cells, (*text, *columns.features), "The row")
    return with_cells(nlp.make_doc(text_of(cells, text)), features_of(cells, columns.features))


def gold_docs(
    paths: Sequence[Path],
    nlp: Language,
    options: ReadOptions,
    keep_tokens: bool = False,
    *,
    may_be_partial: bool = False,
    needs_tokens: bool = True,
) -> list[Doc]:
    """To train or to score on. The first data that a new pipeline reads sets how it reads all later
    data. Data in which only some entities are marked is refused, unless it `may_be_partial`."""
    readings = _readings(paths, nlp, options, lambda source: _plan_for_gold(source, nlp, options))
    docs = as_docs(readings, nlp, keep_tokens, needs_tokens=needs_tokens)
    return _checked(docs, readings, nlp, may_be_partial)


def _readings(
    paths: Sequence[Path], nlp: Language, options: ReadOptions, plan_of: Callable[[Source], Plan]
) -> list[Reading]:
    """With corrections, a file may be one of bare texts, of which the sheets label some."""
    readings, bare = [], set()
    for path in paths:
        source = Source(path, options.encoding, nlp.vocab)
        try:
            plan = plan_of(source)
        except NoLabelsError:
            if not options.corrections:
                raise
            plan = plan_for_texts(source, nlp, options)
            bare.add(source.name)
        reading = read_all(source, plan)
        readings.append(reading if options.corrections else usable(reading))
    if not options.corrections:
        return readings
    result = []
    for reading in corrected(readings, sheets_of(options), nlp):
        if reading.name in bare and not options.keep_unlabelled:
            reading = reading._replace(records=[x for x in reading.records if x.has_gold])
        result.append(usable(reading))
    return result


def _checked(
    docs: list[Doc], readings: Sequence[Reading], nlp: Language, may_be_partial: bool
) -> list[Doc]:
    _describe(readings, docs, is_new=not nlp.pipe_names)
    check_known_false(docs)
    if not may_be_partial:
        check_known_outside(docs)
    if not nlp.pipe_names:
        READING.set(
            nlp, recall.kept(Path(readings[0].name), [reading.plan for reading in readings])
        )
    return docs


def plan_for_texts(source: Source, nlp: Language, options: ReadOptions) -> Plan:
    """Of texts to predict on. Plain text is cut as the model's training data was: into lines, or
    not at all."""
    warn_of_unread_features(nlp, options)
    plan = detect(source, Request(options, needs_labels=False, training=_training(nlp)))
    if plan.format == "text":
        options = replace(options, fields=None if options.format else fields_of(nlp))
        if options.lines is None and not source.is_collection:
            options = replace(
                options, lines=CORPUS.get(nlp).get("documents_are_lines", not nlp.pipe_names)
            )
            logger.info(
                f"Each line is a document{', as in training' * bool(nlp.pipe_names)}. "
                "--no-lines takes the text whole."
                if options.lines
                else "The whole text is one document. --lines makes one of each line."
            )
        plan = replace(plan, request=replace(plan.request, options=options))
    return plan


def begun(texts: Iterator[T], source: Source) -> Iterator[T]:
    """The first is read at once, so that bad input fails before any output."""
    if not (first := list(islice(texts, 1))):
        raise ValueError(f"{source.path} holds no text to read. See --format and --text-column.")
    return chain(first, texts)


def new_docs(path: Path, nlp: Language, options: ReadOptions) -> Iterator[Doc]:
    source = Source(path, options.encoding, nlp.vocab)
    records = begun(read(source, plan_for_texts(source, nlp, options)), source)
    return (bare_doc(record, nlp) for record in records)


def docs_with_or_without_gold(
    paths: Sequence[Path],
    nlp: Language,
    options: ReadOptions,
    expected: Set[str],
    *,
    may_be_partial: bool = False,
) -> list[Doc]:
    """Of files that have labels in all rows, in some or in none.

    If labels are `expected`, a file's categories are gold only if one of them is among those.
    Otherwise a table of texts and dates would be one of texts and labels.
    """
    options = replace(options, keep_unlabelled=True)
    sources = (Source(path, options.encoding, nlp.vocab) for path in paths)
    files = [_gold_or_texts(source, nlp, options, expected) for source in sources]
    corrected_files = corrected([reading for reading, _ in files], sheets_of(options), nlp)
    readings, bare = [], []
    for reading, (_, has_gold) in zip(corrected_files, files, strict=True):
        if has_gold or any(record.settled for record in reading.records):
            readings.append(reading)
        else:
            documents = counted(len(reading.records), "document")
            logger.info(f"Read {documents} from {reading.name}, as texts to label.")
            bare += [bare_doc(record, nlp) for record in reading.records]
    if readings:
        warn_of_unread_features(nlp, options)
    gold = _checked(as_docs(readings, nlp), readings, nlp, may_be_partial) if readings else []
    return [*gold, *bare]


def _gold_or_texts(
    source: Source, nlp: Language, options: ReadOptions, expected: Set[str]
) -> tuple[Reading, bool]:
    """The file, and whether it has gold."""
    if not (reading := _gold_if_any(source, nlp, options)):
        plan = plan_for_texts(source, nlp, options)
        reading = Reading(source.name, plan, list(begun(read(source, plan), source)))
    elif _is_expected(reading, expected):
        return reading, True
    records = [x._replace(cats=None, mentions=None, rejected=()) for x in reading.records]
    return reading._replace(records=records), False


def _gold_if_any(source: Source, nlp: Language, options: ReadOptions) -> Reading | None:
    try:
        plan = _plan_for_gold(source, nlp, options)
    except ValueError as error:
        if options.label_column:
            raise
        if not isinstance(error, NoLabelsError):
            warnings.warn(f"no labels are read. {error}", stacklevel=2)
        return None
    return usable(read_all(source, plan)) if plan.has_gold else None


def _is_expected(reading: Reading, expected: Set[str]) -> bool:
    labels = {label for each in reading.records for label in true_labels(each.cats or {})}
    has_spans = any(each.mentions or each.rejected for each in reading.records)
    request = reading.plan.request
    is_named = request.is_given("label_column") or (
        request.has_pool and matches(reading.plan.names(Role.LABEL), None, LABEL_NAMES)
    )
    if is_named or has_spans or labels & (expected or labels):
        return True
    if labels:
        warnings.warn(
            f"no labels are read, since the model knows none of what might be some, such as "
            f"{min(labels)!r}. If they are labels, give --label-column.",
            stacklevel=2,
        )
    return False


def warn_of_unknown_labels(nlp: Language, docs: Sequence[Doc]) -> None:
    if unknown := labels_of(*docs) - known_labels(nlp):
        problem = f"the model does not know {_listed(unknown)}, so it always misses there."
        warnings.warn(problem, stacklevel=2)


def warn_of_unread_features(nlp: Language, options: ReadOptions) -> None:
    if not nlp.pipe_names:  # its categorizer is yet to be made
        return
    own = columns_of(nlp).features
    for column in map(str, as_list(options.feature_column)):
        if not own or not (named(own, column) or column.isdecimal()):
            warn_ignored(f"--feature-column {column}", "no categorizer of the model reads it")


def _training(nlp: Language) -> Training:
    return Training(columns_of(nlp), frozenset(known_labels(nlp)))


def _plan_for_gold(source: Source, nlp: Language, options: ReadOptions) -> Plan:
    """A pipeline with components fills in the options that are not given."""
    if not nlp.pipe_names:
        return detect(source, Request(options, needs_labels=True, has_pool=options.keep_unlabelled))
    return detect(source, recall.recalled(READING.get(nlp), source.path, options, _training(nlp)))


def _describe(readings: Sequence[Reading], docs: Sequence[Doc], *, is_new: bool) -> None:
    for reading in readings:
        plan, documents = reading.plan, counted(len(reading.records), "document")
        heeded = ("fields", "format", *FORMATS[plan.format].options)
        flags = " and ".join(as_flag(name) for name in plan.request.recalled if name in heeded)
        how = f"{plan}{f', with the {flags} of training' if flags else ''}"
        logger.info(f"Read {documents} from {reading.name}, as {how}.")
        if is_new and (advice := unused_columns(reading)):
            logger.info(advice)
    logger.info(f"The first: {_shown(docs[0])}")
    if labels := {label for doc in docs for label in doc.cats}:
        logger.info(f"Categories: {_listed(labels)}.")
    if mentions := [entity.label_ for doc in docs for entity in all_spans(doc)]:
        logger.info(f"Entities: {len(mentions):,} with {_listed(set(mentions))}.")
        plan = readings[0].plan
        if not (docs[1:] or plan.request.options.lines) and "lines" in FORMATS[plan.format].options:
            logger.info("If each line is a document of its own, give --lines.")


def _shown(doc: Doc) -> str:
    def cut(text: str) -> str:
        return repr(text[:SHOWN_CHARACTERS] + "..." * (len(text) > SHOWN_CHARACTERS))

    gold = [*true_labels(doc.cats)[:LABELS_NAMED]]
    gold += [f"{cut(entity.text)} as {entity.label_}" for entity in all_spans(doc)[:SHOWN_ENTITIES]]
    n_more = len(all_spans(doc)) - SHOWN_ENTITIES
    more = f" and {n_more:,} more" * (n_more > 0)
    return f"{cut(doc.text)}, with {', '.join(gold) or 'no label'}{more}."


def _listed(labels: set[str]) -> str:
    return f"{counted(len(labels), 'label')} ({first_few(labels, LABELS_NAMED)})"
