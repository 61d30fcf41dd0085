"""What `train` starts from: a blank pipeline, the user's own, or a model that is to go on."""

from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from spacy_linclass.cli.inputs import gold_docs
from spacy_linclass.cli.messages import say_ignored
from spacy_linclass.cli.options import DataFlags, ModelFlags
from spacy_linclass.recipes.setup import add_components, blank_pipeline
from spacy_linclass.recipes.storage import load_pipeline
from spacy_linclass.recipes.training import our_components, taught_by

Start = tuple[Language, list[Doc], list[str]]
"""The pipeline, the data, and the names of the components to train."""


def started(
    base: str | None, data: list[Path], model: ModelFlags, reading: DataFlags, name: str | None
) -> Start:
    if base and model.vectors:
        raise ValueError(
            "--base brings its own vectors, which its components rely on. Drop --vectors."
        )
    nlp = load_pipeline(base) if base else blank_pipeline(model.lang, vectors=model.vectors)
    if base and model.lang not in (ModelFlags.lang, nlp.lang):
        say_ignored("--lang", f"the language of --base is {nlp.lang}")
    if name in nlp.component_names:
        raise ValueError(
            f"{base} has a component {name!r} already. Give another --name, or --resume."
        )
    config = model.config()
    with nlp.select_pipes(enable=[]):  # the data is for a new component, with columns of its own
        docs = gold_docs(data, nlp, reading)
    return nlp, docs, add_components(nlp, docs, factory=model.component, config=config, name=name)


def resumed(
    base: str, data: list[Path], model: ModelFlags, reading: DataFlags, name: str | None
) -> Start:
    if model.has_settings:
        raise ValueError("A model goes on with its own settings. To try others, drop --resume.")
    nlp = load_pipeline(base)
    pipes, docs = our_components(nlp), gold_docs(data, nlp, reading)
    names = [name] if name else taught_by(nlp, docs)
    if not names or not pipes.keys() >= set(names):
        raise ValueError(f"Say with --name which of {', '.join(pipes)} is to learn from this data.")
    return nlp, docs, names
