"""Scores in, labels or probabilities out. Nothing here knows of spaCy."""
