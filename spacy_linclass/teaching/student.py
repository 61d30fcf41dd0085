"""Training one of our components on the user's labels and a teacher's, and judging the result.

Only the user's labels score and calibrate. Each does so for a student, and a teacher, that have
seen neither it nor a near copy of its text.
"""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress

from spacy.language import Language
from spacy.tokens import Doc

from spacy_linclass.data.categories import true_labels
from spacy_linclass.data.copies import copy_groups, without_copies_of
from spacy_linclass.data.gold import (
    gold_mentions,
    labels_of,
    set_mentions,
    span_labels,
    unknown_stretches,
)
from spacy_linclass.data.keys import IS_TAUGHT
from spacy_linclass.data.prediction import Answer, Prediction
from spacy_linclass.data.splits import FEWEST_TO_SPLIT, FOLDS, Split, in_folds
from spacy_linclass.evaluation.cross_validation import Trial
from spacy_linclass.evaluation.runs import Run, compared, pooled_scores, run_on
from spacy_linclass.evaluation.scores import Scores
from spacy_linclass.messages import first_few
from spacy_linclass.pipeline.categorizer import MultilabelComponent
from spacy_linclass.pipeline.components import copy_of, our_components
from spacy_linclass.pipeline.fitting import (
    USUAL_TUNING,
    ReplacementWarning,
    fit_pipeline,
    tune_and_fit,
)
from spacy_linclass.pipeline.predictions import without_gold
from spacy_linclass.pipeline.tagger import TaggerComponent
from spacy_linclass.teaching.categorized import categorized
from spacy_linclass.teaching.result import Teaching
from spacy_linclass.teaching.teacher import Lesson, Teacher


class Student:
    """One component of a pipeline, with its teacher and its texts."""

    def __init__(
        self,
        nlp: Language,
        name: str,
        teacher: Teacher,
        docs: Sequence[Doc],
        categories: Mapping[str, str],
        *,
        seed: int = 0,
        progress: bool = False,
    ) -> None:
        """The Docs without gold for this component are the pool."""
        self._nlp, self._name, self._teacher, self._progress = nlp, name, teacher, progress
        self._pipe = pipe = our_components(nlp)[name]
        self._labelled = pipe.with_gold(docs)
        known = {doc.text for doc in self._labelled}  # so that no teacher overrules the user
        self._pool = [x for x, _ in without_gold(nlp, (x for x in docs if x.text not in known))]
        if not self._pool:
            raise ValueError(
                f"Every text has a label, so the teacher {teacher.name} has none to label. Add "
                "rows with an empty label, or give more texts with --unlabelled."
            )
        is_exclusive = not isinstance(pipe, MultilabelComponent)
        key = pipe.spans_key if isinstance(pipe, TaggerComponent) else None
        self._lesson = Lesson([], categories, is_exclusive, seed, key)
        self._is_tagger = isinstance(pipe, TaggerComponent)
        for label in () if self._is_tagger else categories:
            pipe.add_label(label)

    def learn(self, dev: Sequence[Doc] = ()) -> Teaching:
        """Train the component. It is scored on `dev`, or else by cross-validation."""
        nlp, labelled, dev = self._nlp, self._labelled, self._pipe.with_gold(dev)
        untrained, splits = copy_of(nlp), []
        if len(set(copy_groups(labelled))) >= FEWEST_TO_SPLIT:
            splits = in_folds(labelled, FOLDS, self._lesson.seed)
        if self._is_tagger and not self._can_learn_alone(splits):
            splits = []
        taught, on_dev = self._fit(nlp, (labelled, dev), checks_labels=True)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # they would repeat those of the final student
            trials = [copy_of(untrained) for _ in splits]
            on_folds = [self._fit(x, split)[1] for x, split in zip(trials, splits, strict=True)]
            held_out = [
                (our_components(x)[self._name], fold)
                for x, (_, fold) in zip(trials, splits, strict=True)
            ]
            self._pipe.calibrate_on(held_out)
            for i, (pipe, _) in enumerate(held_out):  # so that no fold sets its own threshold
                pipe.calibrate_on(held_out[:i] + held_out[i + 1 :])
            if dev:
                trials, splits, on_folds = [nlp], [(labelled, dev)], [on_dev]
            scores = self._scores(untrained, trials, splits, on_folds) if splits else ()
        result = Teaching(self._teacher.name, len(labelled), len(taught), *scores)
        if not result.keeps_student:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", ReplacementWarning)
                tune_and_fit(
                    nlp, labelled, USUAL_TUNING, seed=self._lesson.seed, components=self._name
                )
        return result

    def _fit(
        self, nlp: Language, split: Split, *, checks_labels: bool = False
    ) -> tuple[list[Doc], list[Doc]]:
        """Train on one part and the pool. Return what the teacher gave that, and the other part."""
        labelled, held_out = split
        pool = without_copies_of(held_out, self._pool)
        asked = [*pool, *(doc for doc, _ in without_gold(nlp, held_out))]
        lesson = replace(self._lesson, labelled=labelled)
        taught, answers = (self._tagged if self._is_tagger else self._categorized)(
            lesson, asked, len(pool)
        )
        if checks_labels:
            self._check_labels(taught)
        for doc in taught:
            IS_TAUGHT.set(doc, True)
        fit_pipeline(nlp, [*labelled, *taught], progress=self._progress, components=self._name)
        return taught, answers

    def _categorized(
        self, lesson: Lesson, docs: list[Doc], n_pool: int
    ) -> tuple[list[Doc], list[Doc]]:
        shares = self._teacher.categorize(lesson, docs)
        is_answered = (shares[:n_pool].sum(axis=1) > 0) | (not lesson.is_exclusive)
        pool = list(compress(docs, is_answered))
        taught = categorized(lesson, pool, shares[:n_pool][is_answered])
        return taught, categorized(lesson, docs[n_pool:], shares[n_pool:])

    def _tagged(self, lesson: Lesson, docs: list[Doc], n_pool: int) -> tuple[list[Doc], list[Doc]]:
        """The teacher's spans go where the student's do."""
        tagged = self._teacher.tag(lesson, docs)
        for doc in tagged if (key := lesson.spans_key) else ():
            set_mentions(doc, gold_mentions(doc, None), "", unknown_stretches(doc, None), key)
        return tagged[:n_pool], tagged[n_pool:]

    def _check_labels(self, taught: Sequence[Doc]) -> None:
        wanted = span_labels(self._labelled) if self._is_tagger else set(self._lesson.categories)
        given = labels_of(*taught)
        missing = first_few(wanted - given) or "a label"
        problem = f"The teacher {self._teacher.name} gives no text {missing}"
        if not given:
            raise ValueError(f"{problem}. Are its labels spelled as yours are?")
        if wanted - given:
            advice = "Label some texts so, or add texts of that kind"
            warnings.warn(
                f"{problem}, so its student will seldom answer that. {advice}.", stacklevel=2
            )

    def _scores(
        self,
        untrained: Language,
        students: Sequence[Language],
        splits: Sequence[Split],
        answers: Sequence[Sequence[Doc]],
    ) -> list[Scores]:
        """Those of the student, of the teacher and, if it can learn, of our model alone."""
        names, by_student, by_teacher = [self._name], [], []
        for nlp, (_, held_out), docs in zip(students, splits, answers, strict=True):
            by_student.append(run_on(nlp, held_out, names=names))
            by_teacher.append(teachers_run(nlp, self._name, docs, held_out))
        runs = [by_student, by_teacher]
        if self._can_learn_alone(splits):
            alone = Trial(names, USUAL_TUNING, self._lesson.seed)
            runs.append(list(alone.runs(untrained, splits)))
        return [scores for each in runs for scores in pooled_scores(each, self._nlp).values()]

    def _can_learn_alone(self, splits: Sequence[Split]) -> bool:
        return all(self._pipe.can_learn(labelled) for labelled, _ in splits)


def teachers_run(nlp: Language, name: str, answers: Sequence[Doc], gold: Sequence[Doc]) -> Run:
    """A teacher's answers, as if the student had given them."""
    said = (Prediction(x, {name: Answer(true_labels(x.cats), 1.0, {})}, {}) for x in answers)
    return compared(nlp, list(zip(said, gold, strict=True)), gold, names=[name])
