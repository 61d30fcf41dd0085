"""scikit-learn's estimator protocol: parameters, tags, metadata routing, and being fitted.

scikit-learn is optional and slow to import, so only the methods that need it import it.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature
from typing import Any, ClassVar, TypeVar

import numpy as np
from spacy.language import Language

from spacy_linclass.learners.catalog import LEARNERS

E = TypeVar("E", bound="ScikitEstimator")
W = TypeVar("W", bound="WeightRouting")
R = TypeVar("R")

OF_LEARNER = "learner__"


class ScikitEstimator(ABC):
    """Stands in for `BaseEstimator`. A subclass gives `_defaults`, and its `fit` sets `nlp_`."""

    _defaults: ClassVar[dict[str, Any]]
    _estimator_type: ClassVar[str | None] = None

    nlp_: Language

    # Parameters

    def __init__(self, **settings: Any) -> None:
        vars(self).update(self._defaults)
        self.set_params(**settings)

    def __init_subclass__(cls, **options: Any) -> None:
        """Write the defaults into the constructor's signature, which `help` shows."""
        super().__init_subclass__(**options)
        if "_defaults" not in vars(cls):
            return

        def __init__(self: ScikitEstimator, **settings: Any) -> None:
            ScikitEstimator.__init__(self, **settings)

        named = [Parameter(k, Parameter.KEYWORD_ONLY, default=v) for k, v in cls._defaults.items()]
        signature = Signature([Parameter("self", Parameter.POSITIONAL_OR_KEYWORD), *named])
        __init__.__signature__ = signature  # type: ignore[attr-defined]
        cls.__init__ = __init__  # type: ignore[method-assign]

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The settings and, if `deep`, those of the learner, such as `learner__l2`."""
        settings = {name: getattr(self, name) for name in self._defaults}
        of_learner = self._learner_settings() if deep else {}
        return settings | {OF_LEARNER + name: value for name, value in of_learner.items()}

    def set_params(self: E, **settings: Any) -> E:
        """Takes the names that `get_params` gives. `fit` checks the values."""
        nested = [name for name in settings if name.startswith(OF_LEARNER)]
        of_learner = {name.removeprefix(OF_LEARNER): settings.pop(name) for name in nested}
        if unknown := settings.keys() - self._defaults.keys():
            raise ValueError(f"`{min(unknown)}` is no setting. Use: {', '.join(self._defaults)}.")
        vars(self).update(settings)
        # What `get_params` gave of a learner at its defaults says nothing of another learner.
        usual = [self._learner_defaults({"name": x}) for x in LEARNERS if "learner" in settings]
        if of_learner and plain(of_learner) not in plain([self._learner_settings(), *usual]):
            self.learner: Any = self._learner_block() | of_learner
        return self

    def __repr__(self) -> str:
        given = ", ".join(f"{name}={value!r}" for name, value in self._given_settings().items())
        return f"{type(self).__name__}({given})"

    def _given_settings(self) -> dict[str, Any]:
        """Those that differ from their defaults."""
        settings = self.get_params(deep=False)
        return {k: v for k, v in settings.items() if plain(v) != plain(self._defaults[k])}

    def _learner_block(self) -> dict[str, Any]:
        return self.learner if isinstance(self.learner, dict) else {"name": self.learner}

    def _learner_settings(self) -> dict[str, Any]:
        block = self._learner_block()
        changes = {k: v for k, v in block.items() if k not in ("name", "@misc")}
        return self._learner_defaults(block) | changes

    @abstractmethod
    def _learner_defaults(self, block: dict[str, Any]) -> dict[str, Any]:
        """Each kind of component has its own for the learner that the block names."""

    # Tags, and being fitted

    def __sklearn_tags__(self) -> Any:
        from sklearn import utils

        is_classifier = self._estimator_type == "classifier"
        return utils.Tags(
            self._estimator_type,
            utils.TargetTags(required=True),
            classifier_tags=utils.ClassifierTags(multi_label=True) if is_classifier else None,
            input_tags=utils.InputTags(one_d_array=True, two_d_array=False, string=True),
        )

    def _check_fitted(self) -> None:
        if hasattr(self, "nlp_"):
            return
        message = f"This {type(self).__name__} is not fitted. Call fit(X, y) first."
        try:
            from sklearn.exceptions import NotFittedError  # which is a ValueError too
        except ImportError:
            raise ValueError(message) from None
        raise NotFittedError(message)


class WeightRouting:
    """Metadata routing, for an estimator whose `fit` and `score` take `sample_weight`."""

    def get_metadata_routing(self) -> Any:
        """Tells scikit-learn that `fit` and `score` take `sample_weight`, and which want it."""
        from sklearn.utils.metadata_routing import MetadataRequest, get_routing_for_object

        if hasattr(self, "_metadata_request"):
            return get_routing_for_object(self._metadata_request)
        request = MetadataRequest(owner=type(self).__name__)
        for method in (request.fit, request.score):
            method.add_request(param="sample_weight", alias=None)
        return request

    def set_fit_request(self: W, *, sample_weight: bool | str | None) -> W:
        """Whether scikit-learn is to route the weights to `fit`; or the name that they go by."""
        return self._request("fit", sample_weight)

    def set_score_request(self: W, *, sample_weight: bool | str | None) -> W:
        """Whether scikit-learn is to route the weights to `score`; or the name that they go by."""
        return self._request("score", sample_weight)

    def _request(self: W, method: str, alias: bool | str | None) -> W:
        from sklearn import get_config

        if not get_config()["enable_metadata_routing"]:
            raise RuntimeError(
                f"set_{method}_request needs sklearn.set_config(enable_metadata_routing=True)."
            )
        request = self.get_metadata_routing()
        getattr(request, method).add_request(param="sample_weight", alias=alias)
        self._metadata_request: Any = request  # the name under which `clone` copies it
        return self


def with_aliases(**name_of: str) -> Callable[[Callable[..., R]], Callable[..., R]]:
    """Let a method take arguments by second names. With `texts="X"`, `texts=` means `X=`."""

    def decorate(method: Callable[..., R]) -> Callable[..., R]:
        @wraps(method)
        def call(*args: Any, **named: Any) -> R:
            for alias in name_of.keys() & named.keys():
                if name_of[alias] in named:
                    raise TypeError(f"Give `{name_of[alias]}` or `{alias}`, and not both.")
                named[name_of[alias]] = named.pop(alias)
            return method(*args, **named)

        return call

    return decorate


def plain(value: Any) -> Any:
    """spaCy's config takes neither tuples nor numpy's numbers, which grids of settings hold."""
    if isinstance(value, dict):
        return {str(plain(key)): plain(each) for key, each in value.items()}
    if isinstance(value, tuple | list | np.ndarray):
        return list(map(plain, value))
    return value.item() if isinstance(value, np.generic) else value
