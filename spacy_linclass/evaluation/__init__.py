"""How good a model is: scores, the matching of spans, intervals, and cross-validation."""
