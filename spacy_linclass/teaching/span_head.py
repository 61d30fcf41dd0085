from collections.abc import Sequence

from spacy.tokens import Doc

from spacy_linclass.teaching.encoder import Encoder
from spacy_linclass.teaching.teacher import Lesson


def tagged(lesson: Lesson, docs: Sequence[Doc], encoder: Encoder) -> list[Doc]:
    raise NotImplementedError
