"""Whole pipelines: set up from data, trained, scored, saved and applied, without a config file."""
