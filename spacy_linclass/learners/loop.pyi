from spacy_linclass.decoding.structure import Structure
from spacy_linclass.learners.problem import Problem
from spacy_linclass.linear.arrays import Positions
from spacy_linclass.linear.averaged_weights import AveragedWeights

class Rule: ...

def correct_weights(
    weights: AveragedWeights,
    rule: Rule,
    structure: Structure,
    problem: Problem,
    instances: Positions,
    rate: float,
    l2: float,
    smallest_part: float = 0,
) -> float: ...
