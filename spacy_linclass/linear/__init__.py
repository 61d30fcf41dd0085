"""Sparse rows, named features, weights and the model file. Nothing here knows of spaCy."""
