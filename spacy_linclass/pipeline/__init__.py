"""The estimators as spaCy components, and setting up, fitting and applying a pipeline of them."""
