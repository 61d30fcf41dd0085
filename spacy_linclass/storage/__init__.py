"""Saving pipelines and output files so that nothing else is lost."""
