"""What every teacher offers. A new kind of teacher is a new file."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass

from spacy.tokens import Doc

from spacy_linclass.linear.arrays import Doubles


@dataclass(frozen=True)
class Lesson:
    """What a teacher may learn from before it labels."""

    labelled: Sequence[Doc]
    """The user's gold Docs. There may be none."""
    categories: Mapping[str, str]
    """Each category, with its description or an empty string."""
    is_exclusive: bool
    seed: int = 0
    spans_key: str | None = None
    """The group that the student learns, if it is not `doc.ents`."""


class Teacher:
    """Labels Docs. It is asked again for each fold, so it keeps whatever is slow to work out."""

    name: str
    labels: Set[str] = frozenset()
    """Those that it is known to give untaught."""

    def own_answers(self, docs: Sequence[Doc]) -> list[Doc]:
        """New Docs with the labels that it gives untaught, which show what it can teach."""
        return []

    def categorize(self, lesson: Lesson, docs: Sequence[Doc]) -> Doubles:
        """For each Doc, the probability of each category. An independent one is true from 0.5."""
        raise ValueError(f"The teacher {self.name} gives no categories.")

    def tag(self, lesson: Lesson, docs: Sequence[Doc]) -> list[Doc]:
        """New Docs with the same tokens, and its entities. It may leave some tokens unknown."""
        raise ValueError(f"The teacher {self.name} finds no entities.")
