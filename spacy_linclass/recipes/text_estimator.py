"""What the estimators for plain strings share: a pipeline inside, and saving it."""

from abc import abstractmethod
from collections.abc import Iterable, Sized
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from spacy.language import Language

from spacy_linclass.data.explanation import TopFeatures
from spacy_linclass.learners.checks import checked_count
from spacy_linclass.pipeline.component import Component
from spacy_linclass.pipeline.components import components_of
from spacy_linclass.pipeline.host.config import decoded
from spacy_linclass.pipeline.setup import blank_pipeline
from spacy_linclass.recipes.scikit_learn import ScikitEstimator, plain
from spacy_linclass.storage.pipelines import load_pipeline, save_pipeline

E = TypeVar("E", bound="TextEstimator")


class TextEstimator(ScikitEstimator):
    """One of our components behind scikit-learn's interface."""

    _kind: ClassVar[tuple[str, type[Component]]]
    """The word for such components, and their class."""
    _component: Component

    def _blank(self) -> Language:
        settings = self.get_params(deep=False)
        if settings["vectors"] is True:
            raise ValueError('Give `vectors` a pipeline that has some, such as "en_core_web_lg".')
        return blank_pipeline(settings["lang"], vectors=settings["vectors"] or None)

    def _component_settings(self) -> dict[str, Any]:
        others = "lang", "vectors", "teacher", "labels"
        return {k: plain(v) for k, v in self._given_settings().items() if k not in others}

    @property
    def _threads(self) -> int | None:
        """Unlike the other settings, it also counts if it is set after `fit`."""
        given = vars(self)["threads"]
        return None if given is None else checked_count("threads", given, low=1)

    @abstractmethod
    def _take(self: E, nlp: Language, pipe: Any) -> E:
        """Become this trained component of the pipeline."""

    def top_features(self, n: int = 10) -> TopFeatures:
        """For each class, or each tag of a tagger, the `n` features that speak most for it."""
        self._check_fitted()
        top = self._component.top_features(n)
        return TopFeatures({key: top[name] for key, name in self._outputs()}, top.descriptions)

    def _outputs(self) -> Iterable[tuple[Any, str]]:
        """What the user calls each output, and what the component does."""
        return [(name, name) for name in self._component.outputs]

    def to_disk(self, path: str | Path) -> None:
        """As a pipeline that `spacy.load` and the `linclass` command open too."""
        self._check_fitted()
        save_pipeline(self.nlp_, path)

    @classmethod
    def from_disk(cls: type[E], path: str | Path, name: str | None = None) -> E:
        """From any saved pipeline with such a component. Of several, `name` picks one."""
        nlp, (word, kind) = load_pipeline(str(path)), cls._kind
        names = list(pipes := components_of(nlp, kind))
        if len(chosen := [each for each in names if name in (None, each)]) != 1:
            raise ValueError(f"The {word}s of {path} are {names}, and `name` must pick one.")
        block = nlp.get_pipe_config(chosen[0])
        settings = decoded({key: block[key] for key in cls._defaults if key in block})
        settings |= {"lang": nlp.lang, "vectors": bool(block.get("vectors")) and str(path)}
        return cls(**settings)._take(nlp, pipes[chosen[0]])


def check_lengths(texts: Sized, others: Sized, what: str) -> None:
    if len(texts) != len(others):
        raise ValueError(f"There are {len(texts):,} texts, but {len(others):,} {what}.")
