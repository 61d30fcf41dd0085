"""An encoder as teacher: our own learners fit a head on its vectors."""

from collections.abc import Sequence

from spacy.tokens import Doc

from spacy_linclass.data.gold import all_spans
from spacy_linclass.linear.arrays import Doubles
from spacy_linclass.teaching.category_head import category_probabilities
from spacy_linclass.teaching.encoder import Encoder
from spacy_linclass.teaching.span_head import tagged
from spacy_linclass.teaching.teacher import Lesson, Teacher


class EncoderTeacher(Teacher):
    """It learns from the user's labels, and from the names and descriptions of the categories."""

    def __init__(self, encoder: Encoder) -> None:
        self.name, self._encoder = encoder.name, encoder

    def categorize(self, lesson: Lesson, docs: Sequence[Doc]) -> Doubles:
        return category_probabilities(lesson, docs, self._encoder)

    def tag(self, lesson: Lesson, docs: Sequence[Doc]) -> list[Doc]:
        if not any(map(all_spans, lesson.labelled)):
            raise ValueError(
                f"The encoder {self.name} learns entities from examples, and there are none. Mark "
                "some texts, or give a spaCy pipeline or a table of names as the teacher."
            )
        return tagged(lesson, docs, self._encoder)
