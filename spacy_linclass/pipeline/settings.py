"""The settings that shape a model's weights. They are saved with it, and win on loading."""

from dataclasses import asdict, dataclass, replace
from typing import Any, TypeVar

from spacy_linclass.learners.catalog import LEARNERS
from spacy_linclass.learners.learner import MULTICLASS, Learner, checked_number

S = TypeVar("S", bound="Settings")

FOLLOW_THE_CONFIG = {"epochs", "max_features"}


@dataclass
class Settings:
    learner: Learner
    multiclass: str
    epochs: int
    seed: int

    def __post_init__(self) -> None:
        check_choice("multiclass", self.multiclass, MULTICLASS)
        self.epochs = checked_count("epochs", self.epochs, low=1)
        self.seed = checked_count("seed", self.seed, low=0)

    def to_dict(self) -> dict[str, Any]:
        content = asdict(self) | {"learner": {"name": self.learner.name, **vars(self.learner)}}
        return {name: value for name, value in content.items() if name not in FOLLOW_THE_CONFIG}

    def as_saved(self: S, content: dict[str, Any]) -> S:
        values = {name: content[name] for name in self.to_dict()}
        learner = dict(values["learner"])
        values["learner"] = LEARNERS[learner.pop("name")](**learner)
        return replace(self, **values)


def checked_count(name: str, value: Any, *, low: int, high: int = 2**53) -> int:
    """The default limit keeps a number exact as a float, and small enough for the model file."""
    return int(checked_number(name, value, low=low, high=high))


def check_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise ValueError(f"Unknown {name} {value!r}. Use one of: {', '.join(choices)}.")
