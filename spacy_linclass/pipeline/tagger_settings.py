"""The tagger's settings, checked, and the combinations of them that make sense."""

from dataclasses import dataclass, fields
from typing import Any

from spacy_linclass.decoding.schemes import BIEWO, get_scheme
from spacy_linclass.features.resources import LIST_PREFIX
from spacy_linclass.features.templates import PREVIOUS_LABEL, parse_templates
from spacy_linclass.features.token_features import attribute_names
from spacy_linclass.learners.catalog import get_learner
from spacy_linclass.learners.learner import MAX_IMPORTANCE, checked_number
from spacy_linclass.pipeline.defaults import (
    DEFAULT_TEMPLATES,
    MISS_COSTS,
    TAGGER_EPOCHS,
    TAGGER_LEARNERS,
)
from spacy_linclass.pipeline.settings import Settings, check_choice

OBJECTIVES = ("token", "sequence")
COMBINATIONS = """These work:
- decoder "greedy" or "viterbi" with objective "token": any learner, multiclass and scheme;
- decoder "viterbi" with objective "sequence": multiclass "joint", any learner but naive Bayes;
- decoder "boundary" with objective "token": multiclass "one_vs_all", any learner, with or without \
no_tag, and neither a scheme nor the template label[-1]."""


@dataclass
class TaggerSettings(Settings):
    scheme: str
    decoder: str
    objective: str
    templates: list[str]
    miss_cost: float
    no_tag: bool
    word_lists: dict[str, str]

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "TaggerSettings":
        """Resolve the settings that were left as null."""
        objective, is_boundary = config["objective"], config["decoder"] == "boundary"
        check_choice("objective", objective, OBJECTIVES)
        learner = get_learner(config["learner"], TAGGER_LEARNERS[objective])
        values: dict[str, Any] = {
            "multiclass": "one_vs_all" if is_boundary else "joint",
            "word_lists": {},
            "miss_cost": MISS_COSTS[objective].get(learner.name, 1.0),
            "epochs": TAGGER_EPOCHS[objective],
        }
        values |= {name: value for name, value in config.items() if value is not None}
        values["learner"] = learner
        if is_boundary and config["templates"] == list(DEFAULT_TEMPLATES):
            values["templates"] = [t for t in DEFAULT_TEMPLATES if t != PREVIOUS_LABEL]
        return cls(**{field.name: values[field.name] for field in fields(cls)})

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("decoder", self.decoder, ("greedy", "viterbi", "boundary"))
        check_choice("objective", self.objective, OBJECTIVES)
        self.miss_cost = checked_number(
            "miss_cost", self.miss_cost, low=0, low_allowed=False, high=MAX_IMPORTANCE
        )
        self.no_tag = bool(self.no_tag)
        self.scheme = get_scheme(self.scheme).name
        self.templates = [str(template) for template in parse_templates(self.templates)]
        for attribute in self.attributes:
            name = attribute.removeprefix(LIST_PREFIX)
            if name != attribute and name not in self.word_lists:
                raise ValueError(
                    f"The templates read `{attribute}`, so give its file: "
                    f'"word_lists": {{"{name}": "path"}}.'
                )
        if conflict := self._conflict():
            raise ValueError(f"{conflict} makes no sense. {COMBINATIONS}")

    @property
    def attributes(self) -> list[str]:
        return attribute_names(parse_templates(self.templates))

    def _conflict(self) -> str | None:
        if self.objective == "sequence":
            if self.decoder != "viterbi":
                return f'Objective "sequence" with decoder "{self.decoder}"'
            if self.multiclass != "joint":
                return f'Objective "sequence" with multiclass "{self.multiclass}"'
            if self.learner.counts_once:
                return f'Objective "sequence" with learner "{self.learner.name}"'
        if self.decoder == "boundary":
            if self.multiclass == "joint":
                return 'Decoder "boundary" with multiclass "joint"'
            if self.scheme != BIEWO.name:
                return 'Decoder "boundary" with a scheme'
            if PREVIOUS_LABEL in self.templates:
                return f'Decoder "boundary" with the template {PREVIOUS_LABEL}'
        elif self.no_tag:
            return f'`no_tag` with decoder "{self.decoder}"'
        return None
