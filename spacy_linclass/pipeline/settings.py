"""The settings that shape a model's weights. They are saved with it, and win on loading."""

from dataclasses import asdict, dataclass, fields
from typing import Any, TypeVar

from spacy_linclass.learners.catalog import LEARNERS
from spacy_linclass.learners.learner import MULTICLASS, Learner, checked_number

S = TypeVar("S", bound="Settings")


@dataclass
class Settings:
    learner: Learner
    multiclass: str
    epochs: int
    seed: int

    def __post_init__(self) -> None:
        check_choice("multiclass", self.multiclass, MULTICLASS)
        self.epochs = int(checked_number("epochs", self.epochs, low=1))
        self.seed = int(checked_number("seed", self.seed, low=0))

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"learner": {"name": self.learner.name, **vars(self.learner)}}

    @classmethod
    def from_dict(cls: type[S], content: dict[str, Any]) -> S:
        learner = dict(content["learner"])
        values = {field.name: content[field.name] for field in fields(cls)}
        values["learner"] = LEARNERS[learner.pop("name")](**learner)
        return cls(**values)


def check_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise ValueError(f"Unknown {name} {value!r}. Use one of: {', '.join(choices)}.")
