"""Adapters between spaCy and the estimators: factories, components, and the tokenizer."""
