"""Docs in, rows out: token attributes, templates and n-grams."""
