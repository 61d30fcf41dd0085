"""Training a tagger on texts in which only some of the entities are marked.

Such texts show which entities a model misses, but not which of its answers are wrong. So they give
a recall and no other score, and neither they nor their completions calibrate anything.
"""

import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from spacy.language import Language
from spacy.tokens import Doc

from spacy_linclass.data.copies import without_copies_of
from spacy_linclass.data.gold import (
    gold_key,
    gold_mentions,
    is_annotated,
    rejected_mentions,
    unknown_stretches,
)
from spacy_linclass.data.splits import (
    DEV_SHARE,
    FOLDS,
    Split,
    hold_out,
    in_folds,
    is_too_small_for_dev,
)
from spacy_linclass.evaluation.runs import ENTITIES, pooled_scores, run_on
from spacy_linclass.evaluation.scores import Scores
from spacy_linclass.pipeline.components import copy_of, our_taggers
from spacy_linclass.pipeline.fitting import fit_pipeline
from spacy_linclass.pipeline.predictions import without_gold
from spacy_linclass.teaching.completion import completed, overlaps_any, taught_copy
from spacy_linclass.teaching.result import Teaching
from spacy_linclass.teaching.student import teachers_run
from spacy_linclass.teaching.teacher import Lesson, Teacher


@dataclass(frozen=True)
class Marks:
    """What partly marked data tells of a model."""

    share: float
    """Of the entities, that is marked. It is an estimate."""
    held_out: Counter[str]
    """How many marks of each label were held out."""
    found: Counter[str]
    """How many of those a model found that was trained without their texts."""

    @property
    def recall(self) -> float | None:
        return self.found.total() / self.held_out.total() if self.held_out else None


class PartialStudent:
    """A pipeline's new tagger, with its partly marked texts and perhaps a teacher."""

    def __init__(
        self,
        nlp: Language,
        docs: Sequence[Doc],
        names: Sequence[str],
        teacher: Teacher | None,
        seed: int,
        progress: bool,
    ) -> None:
        """The Docs without annotation are the teacher's pool."""
        self._nlp, self._teacher, self._seed, self._progress = nlp, teacher, seed, progress
        if names[1:] or names[0] not in our_taggers(self._nlp):
            raise ValueError(
                "--partial is for entities, and the data has categories. Drop it or, to train "
                "only a tagger, give --component ner."
            )
        [self._name] = names
        self._key = key = gold_key(docs, our_taggers(self._nlp)[self._name].spans_key)
        self._marked = [x for x in docs if is_annotated(x, key) or rejected_mentions(x)]
        marked = set(self._marked)
        self._pool = [x for x, _ in without_gold(self._nlp, (x for x in docs if x not in marked))]
        if not any(gold_mentions(doc, key) for doc in marked):
            raise ValueError("--partial learns from marked or accepted spans, and there is none.")

    def learn(self, dev: Sequence[Doc], dev_share: float | None) -> tuple[Marks, Teaching | None]:
        """Train on all the marks. Without `dev`, other models first do without a part of them."""
        nlp, teacher, untrained = self._nlp, self._teacher, copy_of(self._nlp)
        share, answers = self._fit(nlp, (self._marked, list(dev)), teacher)
        marks, teaching = Marks(share, Counter(), Counter()), None
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # they would repeat those of the final model
            for split in () if dev else self._splits(dev_share):
                self._fit(trial := copy_of(untrained), split, teacher)
                for each in run_on(trial, split[1], names=[self._name]).spans:
                    marks.held_out.update(mention.label for mention in each.gold)
                    marks.found.update(mention.label for mention in each.gold & each.found)
            if teacher:
                scores = self._scores(untrained, answers, dev) if dev else []
                n_taught = len(self._marked) + len(self._pool)
                teaching = Teaching(teacher.name, len(self._marked), n_taught, *scores)
                if not teaching.keeps_student:
                    self._fit(nlp, (self._marked, []), None)
        return marks, teaching

    def _splits(self, dev_share: float | None) -> list[Split]:
        if dev_share is None and is_too_small_for_dev(self._marked):
            splits = in_folds(self._marked, FOLDS, self._seed)
        else:
            splits = [
                hold_out(self._marked, DEV_SHARE if dev_share is None else dev_share, self._seed)
            ]
        can_learn = our_taggers(self._nlp)[self._name].can_learn
        return [(rest, held_out) for rest, held_out in splits if held_out and can_learn(rest)]

    def _fit(self, nlp: Language, split: Split, teacher: Teacher | None) -> tuple[float, list[Doc]]:
        """Train on one part. Return its share of marks, and a teacher's answers for the other."""
        (marked, held_out), answers = split, list[Doc]()
        docs, share = completed(marked, self._key, self._seed)
        if teacher:
            texts = [*docs, *without_copies_of(held_out, self._pool)]
            asked = [doc for doc, _ in without_gold(nlp, [*texts, *held_out])]
            answers = teacher.tag(Lesson(docs, {}, True, self._seed, self._key), asked)
            docs = list(map(self._with_answer, texts, answers))
            answers = list(map(self._with_answer, asked[len(texts) :], answers[len(texts) :]))
        fit_pipeline(nlp, docs, progress=self._progress, components=self._name)
        pipe = our_taggers(nlp)[self._name]
        pipe.seen = pipe.seen.extended(marked)
        return share, answers

    def _with_answer(self, doc: Doc, answer: Doc) -> Doc:
        """The teacher adds to a Doc's own spans, but brings back none that was rejected."""
        key = self._key
        own, rejected = gold_mentions(doc, key), rejected_mentions(doc)
        new = [
            x for x in gold_mentions(answer, None) if not (x in rejected or overlaps_any(x, own))
        ]
        unknown = unknown_stretches(*((doc, key) if is_annotated(doc, key) else (answer, None)))
        return taught_copy(doc, [*own, *new], unknown, key)

    def _scores(
        self, untrained: Language, answers: Sequence[Doc], dev: Sequence[Doc]
    ) -> list[Scores]:
        """Those of the student, of the teacher and of our model alone."""
        nlp, names = self._nlp, [self._name]
        self._fit(alone := copy_of(untrained), (self._marked, []), None)
        runs = [
            run_on(nlp, dev, names=names),
            teachers_run(nlp, self._name, answers, dev),
            run_on(alone, dev, names=names),
        ]
        return [pooled_scores([run], nlp)[ENTITIES] for run in runs]
