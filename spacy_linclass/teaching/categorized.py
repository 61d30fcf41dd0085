from collections.abc import Sequence

from spacy.tokens import Doc

from spacy_linclass.linear.arrays import Doubles
from spacy_linclass.teaching.teacher import Lesson


def categorized(lesson: Lesson, docs: Sequence[Doc], probabilities: Doubles) -> list[Doc]:
    result = [doc.copy() for doc in docs]
    for doc, row in zip(result, probabilities, strict=True):
        doc.cats = {
            x: float(k == row.argmax() if lesson.is_exclusive else row[k] >= 0.5)
            for k, x in enumerate(lesson.categories)
        }
    return result
