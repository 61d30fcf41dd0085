"""Saying so when a config asks for a setting that the loaded weights rule out."""

import warnings
from pathlib import Path

from spacy.language import Language
from spacy.util import load_config

from spacy_linclass.training.estimator import NOT_STORED
from spacy_linclass.training.settings import Settings


def warn_of_overrides(
    nlp: Language, name: str, configured: Settings, stored: Settings, config_file: Path | None
) -> None:
    """A setting is asked for if it is not at its default, or not as the pipeline's file has it.

    A default alone asks for nothing: it may have changed since the model was saved.
    """
    block = nlp.config["components"].get(name, {})
    differing = [
        setting
        for setting, value in vars(stored).items()
        if setting in block.keys() - NOT_STORED
        and value != getattr(configured, setting)
        and not (setting == "learner" and block[setting] == value.name)
    ]
    if not differing:
        return
    defaults, saved = nlp.get_pipe_meta(name).default_config or {}, {}
    if config_file and config_file.is_file():
        saved = load_config(config_file).get("components", {}).get(name, {})
    for setting in differing:
        if not block[setting] == defaults[setting] == saved.get(setting, defaults[setting]):
            warnings.warn(
                f"The config's `{setting}` is ignored: {name!r} was trained with another value, "
                "which is stored with its weights. To change it, train a new component.",
                stacklevel=2,
            )
