"""The kind of teacher that a name stands for."""

import re
from collections.abc import Sequence
from pathlib import Path

import spacy
from spacy.language import Language

from spacy_linclass.formats.catalog import BY_SUFFIX
from spacy_linclass.storage.pipelines import load_pipeline
from spacy_linclass.storage.saved_pipeline import is_pipeline
from spacy_linclass.teaching.encoder import Encoder
from spacy_linclass.teaching.encoder_teacher import EncoderTeacher
from spacy_linclass.teaching.names import NamesTeacher
from spacy_linclass.teaching.pipeline_teacher import PipelineTeacher
from spacy_linclass.teaching.teacher import Teacher

SPACY_PACKAGE = re.compile(r"[a-z]{2,3}_(core|ent|dep)_\w+")


def get_teacher(
    teacher: str | Path | Language, fields: Sequence[str] | None = None, *, progress: bool = False
) -> Teacher:
    """`fields` picks among the labels of a pipeline or a table."""
    if isinstance(teacher, Language):
        name = teacher.path.name if teacher.path else "+".join(teacher.pipe_names)
        return PipelineTeacher(name, teacher, fields, progress)
    name = str(teacher)
    if is_pipeline(Path(name)) or (name.isidentifier() and spacy.util.is_package(name)):
        return PipelineTeacher(name, load_pipeline(name), fields, progress)
    if Path(name).is_file() or Path(name).suffix.lower() in BY_SUFFIX:
        return NamesTeacher(Path(name), fields)
    if SPACY_PACKAGE.fullmatch(name):
        raise ValueError(f"The teacher {name} is not installed. Run `spacy download {name}`.")
    return EncoderTeacher(Encoder(name, progress=progress))
