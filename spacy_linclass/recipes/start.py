"""What a job starts from: labelled files, and a pipeline that is ready to learn from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from spacy_linclass.data.faults import NoLabelsError
from spacy_linclass.data.gold import labels_of
from spacy_linclass.formats.options import ReadOptions
from spacy_linclass.messages import warn_ignored
from spacy_linclass.pipeline.components import our_components, taught_by
from spacy_linclass.pipeline.setup import add_components, blank_pipeline, with_implied_settings
from spacy_linclass.recipes.reading import gold_docs, warn_of_unread_features
from spacy_linclass.storage.pipelines import load_pipeline


@dataclass(frozen=True)
class ModelChoice:
    """Which model to train."""

    lang: str = "en"
    vectors: str | Path | None = None
    component: str | None = None
    config: Mapping[str, Any] = field(default_factory=dict)
    seed: int | None = None
    """Shuffles the data, and picks what is held out."""

    @property
    def has_settings(self) -> bool:
        """Whether any is given that a saved model has fixed, which is all but the seed."""
        return self != ModelChoice(seed=self.seed)

    def settings(self) -> dict[str, Any]:
        shared = {"vectors": bool(self.vectors) or None, "seed": self.seed}
        given = {name: value for name, value in shared.items() if value is not None}
        return with_implied_settings(given | dict(self.config))


class Start(NamedTuple):
    """A pipeline, the gold Docs, and the names of the components that are to learn from them."""

    nlp: Language
    docs: list[Doc]
    names: list[str]


def started(
    data: Sequence[Path],
    model: ModelChoice,
    options: ReadOptions,
    base: str | Path | None = None,
    name: str | None = None,
    *,
    may_be_partial: bool = False,
    needs_tokens: bool = True,
) -> Start:
    """With new components, in a blank pipeline or in `base`."""
    nlp, config = new_pipeline(model, base, name), model.settings()
    with nlp.select_pipes(enable=[]):  # the data is for a new component, with columns of its own
        docs = gold_docs(
            data, nlp, options, may_be_partial=may_be_partial, needs_tokens=needs_tokens
        )
    if options.keep_unlabelled and not labels_of(*docs):
        raise NoLabelsError(f"{' with '.join(map(str, data))} holds no labels.")
    names = add_components(nlp, docs, factory=model.component, config=config, name=name)
    warn_of_unread_features(nlp, options)
    return Start(nlp, docs, names)


def new_pipeline(model: ModelChoice, base: str | Path | None, name: str | None) -> Language:
    """A blank one, or `base` if that has room for a component of this name."""
    if base and model.vectors:
        raise ValueError(
            "--base brings its own vectors, which its components rely on. Drop --vectors."
        )
    nlp = load_pipeline(base) if base else blank_pipeline(model.lang, vectors=model.vectors)
    if base and model.lang not in (ModelChoice.lang, nlp.lang):
        warn_ignored("--lang", f"the language of --base is {nlp.lang}")
    if name in nlp.component_names:
        raise ValueError(
            f"{base} has a component {name!r} already. Give another --name, or --resume."
        )
    return nlp


def resumed(
    data: Sequence[Path],
    model: ModelChoice,
    options: ReadOptions,
    base: str | Path | None,
    name: str | None,
) -> Start:
    """With the trained components of `base`."""
    if base is None:
        raise ValueError("`resume` needs a model to go on from. Give it as `output` or `base`.")
    if model.has_settings:
        raise ValueError("A model goes on with its own settings. To try others, drop --resume.")
    nlp = load_pipeline(base)
    pipes, docs = our_components(nlp), gold_docs(data, nlp, options)
    names = [name] if name else taught_by(nlp, docs)
    if not names or not pipes.keys() >= set(names):
        raise ValueError(f"Say with --name which of {', '.join(pipes)} is to learn from this data.")
    warn_of_unread_features(nlp, options)
    return Start(nlp, docs, names)
