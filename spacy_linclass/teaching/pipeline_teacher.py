"""A spaCy pipeline as teacher: a trained model, a wrapper round a language model, or rules."""

import warnings
from collections.abc import Sequence

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from spacy_linclass.data.categories import Cats
from spacy_linclass.data.faults import DataWarning
from spacy_linclass.data.gold import all_spans, set_mentions, span_labels
from spacy_linclass.data.mention import Mention, trimmed
from spacy_linclass.linear.arrays import Doubles
from spacy_linclass.messages import counted, first_few, logger, progress_bar
from spacy_linclass.pipeline.component import Component
from spacy_linclass.pipeline.components import components_of, known_labels
from spacy_linclass.pipeline.predictions import without_gold
from spacy_linclass.teaching.teacher import Lesson, Teacher


class PipelineTeacher(Teacher):
    """It learns nothing, so it reads each text once. Its answers show which labels it has."""

    def __init__(
        self, name: str, nlp: Language, fields: Sequence[str] | None, progress: bool
    ) -> None:
        self.name, self._nlp, self._fields, self._progress = name, nlp, fields, progress
        self.labels = known_labels(nlp)
        self._answers: dict[str, tuple[Cats, list[Mention]]] = {}
        """By the text."""

    def own_answers(self, docs: Sequence[Doc]) -> list[Doc]:
        answers, fields = self._asked(docs), self._fields
        given = {x for cats, found in answers for x in (*cats, *(each.label for each in found))}
        if not given or (fields and given.isdisjoint(fields)):
            raise ValueError(
                f"The teacher {self.name} gives these texts no label"
                + (f" of --fields, only {first_few(given, 20)}." if given else ".")
            )
        # Probabilities that always sum to 1 are those of exclusive labels.
        is_exclusive = all(
            len(cats) > 1 and abs(sum(cats.values()) - 1) < 0.01 for cats, _ in answers if cats
        )
        result = self.tag(Lesson([], {}, is_exclusive), docs)
        for doc, (cats, _) in zip(result, answers, strict=True):
            cats = {x: share for x, share in cats.items() if fields is None or x in fields}
            best = max(cats, key=cats.__getitem__, default=None)
            doc.cats = {x: float(x == best) for x in cats} if is_exclusive else cats
        return result

    def categorize(self, lesson: Lesson, docs: Sequence[Doc]) -> Doubles:
        answers = self._asked(docs, lesson.labelled)
        shares = np.array([[x.get(y, 0) for y in lesson.categories] for x, _ in answers], float)
        if not lesson.is_exclusive:
            return shares
        totals = shares.sum(axis=1, keepdims=True)
        return np.asarray(shares / np.where(totals > 0, totals, 1))

    def tag(self, lesson: Lesson, docs: Sequence[Doc]) -> list[Doc]:
        """Beside the user's entities it gives only their labels, or the two would disagree."""
        fields, result = self._fields or span_labels(lesson.labelled), []
        for doc, (_, found) in zip(docs, self._asked(docs, lesson.labelled), strict=True):
            kept = [each for each in found if not fields or each.label in fields]
            with warnings.catch_warnings():  # of a span that misses the edges, and is left unknown
                warnings.simplefilter("ignore", DataWarning)
                result.append(set_mentions(doc.copy(), trimmed(kept, doc.text, ""), ""))
        return result

    def _asked(
        self, docs: Sequence[Doc], labelled: Sequence[Doc] = ()
    ) -> list[tuple[Cats, list[Mention]]]:
        """The labelled Docs are read in the same go, as each of them will be held out in turn."""
        self._warn_if_trained_on(labelled)
        by_text = {doc.text: doc for doc in (*labelled, *docs)}
        if new := {text: doc for text, doc in by_text.items() if text not in self._answers}:
            logger.info(f"Asking {self.name} about {counted(len(new), 'text')}.")
            answered = self._nlp.pipe(doc for doc, _ in without_gold(self._nlp, new.values()))
            with progress_bar("Teaching", len(new), "text", is_wanted=self._progress) as bar:
                for text, doc in zip(new, answered, strict=True):
                    spans = doc.ents or all_spans(doc)
                    self._answers[text] = dict(doc.cats), list(map(Mention.of, spans))
                    bar.update()
        return [self._answers[doc.text] for doc in docs]

    def _warn_if_trained_on(self, labelled: Sequence[Doc]) -> None:
        """Only our own components remember that."""
        pipes = components_of(self._nlp, Component).values()
        if any(any(pipe.seen.training.holds(labelled)) for pipe in pipes):
            warnings.warn(
                f"The teacher {self.name} was trained on some of the labelled texts, so its score "
                "and its student's are optimistic.",
                stacklevel=2,
            )
