from dataclasses import dataclass

from spacy_linclass.learners.learner import Learner, Trainer

@dataclass
class Perceptron(Learner):
    average: bool = ...
    def trainer(self, structure: str, seed: int) -> Trainer: ...
