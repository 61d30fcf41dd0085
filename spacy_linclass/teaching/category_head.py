from collections.abc import Sequence

import numpy as np
from spacy.tokens import Doc

from spacy_linclass.data.categories import true_labels
from spacy_linclass.decoding.softmax import softmax
from spacy_linclass.linear.arrays import Doubles
from spacy_linclass.teaching.encoder import Encoder
from spacy_linclass.teaching.teacher import Lesson


def category_probabilities(lesson: Lesson, docs: Sequence[Doc], encoder: Encoder) -> Doubles:
    X = encoder.texts([d.text for d in docs])
    C = encoder.texts([f"{k} {v}".replace("_", " ") for k, v in lesson.categories.items()])
    for d in lesson.labelled:
        for k in true_labels(d.cats):
            C[list(lesson.categories).index(k)] += encoder.texts([d.text])[0]
    C /= np.linalg.norm(C, axis=1, keepdims=True)
    return softmax((20 * X @ C.T).astype(np.float64))
