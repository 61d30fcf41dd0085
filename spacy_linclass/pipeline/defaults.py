"""What a component's settings are where none is given. Reading them takes no pipeline."""

from collections.abc import Mapping
from typing import Any

from spacy.language import Language
from spacy.util import registry

from spacy_linclass.learners.catalog import get_learner
from spacy_linclass.pipeline import factories  # noqa: F401 (registers them)
from spacy_linclass.tagger import settings as tagger
from spacy_linclass.textcat import settings as textcat


def default_settings(*factory_names: str) -> dict[str, Any]:
    """All but the scorer. Lists become tuples, so that the defaults can be shared."""
    return {
        name: tuple(value) if isinstance(value, list) else value
        for factory in factory_names
        for name, value in (Language.get_factory_meta(factory).default_config or {}).items()
        if name != "scorer"
    }


def learner_defaults(block: Mapping[str, Any], objective: str | None = None) -> dict[str, Any]:
    """Of the learner that the block names, in a tagger with this objective or else in a
    categorizer. An unknown one has none, and training says so."""
    try:
        if "@misc" in block:
            return dict(vars(registry.get("misc", block["@misc"])()))
        usual = tagger.LEARNER_DEFAULTS[objective] if objective else textcat.LEARNER_DEFAULTS
        return vars(get_learner({k: block[k] for k in block if k == "name"}, usual))
    except (KeyError, TypeError, ValueError):
        return {}
