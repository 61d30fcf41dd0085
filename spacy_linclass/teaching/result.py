"""What came of teaching: which model is kept, and what the user and the meta are told."""

from dataclasses import dataclass
from typing import Any

from spacy.language import Language

from spacy_linclass.data.keys import PERFORMANCE, TEACHERS
from spacy_linclass.data.splits import FEWEST_TO_SPLIT
from spacy_linclass.evaluation.scores import Scores
from spacy_linclass.messages import counted
from spacy_linclass.pipeline.components import our_taggers

CHANCE_LEAD = 2
"""In documents. The model without a teacher is kept if it leads by more."""
WIDE_GAP = 0.1
"""Between the scores of a teacher and its student."""


@dataclass(frozen=True)
class Teaching:
    """What came of teaching one component. There are no scores without labels to hold out."""

    teacher: str
    n_labelled: int
    n_taught: int
    student_scores: Scores | None = None
    teacher_scores: Scores | None = None
    alone_scores: Scores | None = None
    """Of our model, trained on the user's labels only."""

    @property
    def keeps_student(self) -> bool:
        student, alone = self.student_scores, self.alone_scores
        if not (student and alone):
            return True
        return round((alone.overall["f"] - student.overall["f"]) * student.n_docs, 6) <= CHANCE_LEAD

    @property
    def scores(self) -> Scores | None:
        """Of the model that is kept."""
        return self.student_scores if self.keeps_student else self.alone_scores

    def to_dict(self) -> dict[str, Any]:
        """With each model's headline score."""
        plain = {k: x.overall["f"] if isinstance(x, Scores) else x for k, x in vars(self).items()}
        return {k.removesuffix("s"): x for k, x in plain.items()} | {
            "keeps_student": self.keeps_student
        }


def record(nlp: Language, name: str, teaching: Teaching) -> None:
    """Note a component's teacher and its scores in the meta."""
    TEACHERS.set(nlp, {**TEACHERS.get(nlp), name: teaching.to_dict()})
    if scores := teaching.scores:
        named = _as_spacy_names_them(scores, name in our_taggers(nlp))
        PERFORMANCE.set(nlp, {**PERFORMANCE.get(nlp), **named})


def verdict(teaching: Teaching) -> str:
    student, alone = teaching.student_scores, teaching.alone_scores
    if student is None:
        return (
            f"With {teaching.n_labelled or 'no'} labelled texts there is no accuracy, and "
            f"confidences are rough. Label {FEWEST_TO_SPLIT} or more to score the model: `linclass "
            "review DATA --model MODEL --output next.csv` lists the first to label."
        )
    if alone is None or student.overall["f"] > alone.overall["f"]:
        teacher = teaching.teacher_scores or student
        lags = teacher.overall["f"] - student.overall["f"] > WIDE_GAP
        return (
            f"{teaching.teacher} has labelled {counted(teaching.n_taught, 'text')} for its student."
            + " More texts, labelled or not, would bring the student nearer to it." * lags
        )
    if teaching.keeps_student:
        return (
            "Teaching did not help on these few labels. The student is kept, as the gap is chance."
        )
    return "Teaching did not help, so the model without a teacher is kept."


def _as_spacy_names_them(scores: Scores, is_tagger: bool) -> dict[str, Any]:
    if is_tagger:
        return {f"ents_{k}": x for k, x in scores.overall.items()} | {
            "ents_per_type": scores.per_label
        }
    means = {"micro": scores.overall, "macro": scores.macro}
    named = {f"cats_{mean}_{k}": x for mean, each in means.items() for k, x in each.items()}
    return named | {"cats_f_per_type": scores.per_label}
