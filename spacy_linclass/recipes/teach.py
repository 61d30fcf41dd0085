"""Training with a teacher: from texts with few labels or none, to components that are taught."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from spacy_linclass.data.cells import columns_read
from spacy_linclass.data.gold import labels_of
from spacy_linclass.evaluation.runs import ENTITIES
from spacy_linclass.formats.options import ReadOptions
from spacy_linclass.messages import counted, logger
from spacy_linclass.pipeline.components import our_taggers
from spacy_linclass.pipeline.setup import EXCLUSIVE, add_components
from spacy_linclass.recipes.reading import docs_with_or_without_gold, new_docs
from spacy_linclass.recipes.start import ModelChoice, Start
from spacy_linclass.teaching.categories import categories_for
from spacy_linclass.teaching.result import Teaching, record, verdict
from spacy_linclass.teaching.student import Student
from spacy_linclass.teaching.teacher import Teacher


def started_with_teacher(
    nlp: Language,
    data: Sequence[Path],
    unlabelled: Sequence[Path],
    model: ModelChoice,
    options: ReadOptions,
    name: str | None,
    teacher: Teacher,
    listed: Mapping[str, str],
    *,
    may_be_partial: bool = False,
) -> tuple[Start, dict[str, str]]:
    """With the components that the user's labels call for, or else the teacher's. Also the
    categories to teach, with their descriptions."""
    config = model.settings()
    with nlp.select_pipes(enable=[]):  # the data is for a new component, with columns of its own
        expected = listed.keys() or teacher.labels
        docs = docs_with_or_without_gold(
            data, nlp, options, expected, may_be_partial=may_be_partial
        )
    shown, component = docs, model.component
    if not labels_of(*docs) and listed:
        component = component or EXCLUSIVE
    more = (doc for path in unlabelled for doc in _pool_in(path, nlp, options, docs))
    docs = [doc for doc in (*docs, *more) if doc.text.strip()]
    if not (labels_of(*docs) or listed) and not (shown := teacher.own_answers(docs)):
        raise ValueError(
            f"The data has no labels, and the teacher {teacher.name} has none of its own. Label "
            "some rows, or name the categories with --labels."
        )
    categories = categories_for(shown, listed)
    if listed and not component and len(labels_of(*shown)) == 1 < len(listed):
        component = EXCLUSIVE  # whose other labels are the teacher's to give
    names = add_components(nlp, shown, factory=component, config=config, name=name)
    return Start(nlp, docs, names), categories


def teach(
    start: Start,
    teacher: Teacher,
    categories: Mapping[str, str],
    dev: Sequence[Doc] = (),
    *,
    seed: int,
    progress: bool = False,
) -> dict[str, Teaching]:
    """Train the components one by one, and note that in the meta. The keys are `evaluate`'s."""
    (nlp, docs, names), result = start, {}
    for name in names:
        with nlp.select_pipes(disable=[other for other in names if other != name]):
            student = Student(nlp, name, teacher, docs, categories, seed=seed, progress=progress)
            is_tagger, teaching = name in our_taggers(nlp), student.learn(dev)
        result[ENTITIES if is_tagger else name] = teaching
        logger.info(verdict(teaching))
        record(nlp, name, teaching)
    return result


def _pool_in(path: Path, nlp: Language, options: ReadOptions, docs: Sequence[Doc]) -> list[Doc]:
    """It is read by the columns of the labelled Docs, if those have several."""
    text, features = columns_read(docs)
    options = replace(options, label_column=None, label_separator=None, offsets=None, fields=None)
    if text[1:] or features:
        options = replace(options, text_column=text, feature_column=features or None)
    with nlp.select_pipes(enable=[]):
        pool = list(new_docs(path, nlp, options))
    logger.info(f"Read {counted(len(pool), 'document')} from {path}, as texts to label.")
    return pool
