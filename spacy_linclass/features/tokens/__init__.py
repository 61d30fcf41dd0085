"""Docs as arrays; the attributes of words, and their cache by word type."""
