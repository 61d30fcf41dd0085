from dataclasses import dataclass

from spacy_linclass.learners.learner import Learner, Trainer

@dataclass
class Perceptron(Learner):
    average: bool = ...
    def trainer(self, multiclass: str, seed: int) -> Trainer: ...
