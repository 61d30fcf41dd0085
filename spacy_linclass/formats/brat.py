"""brat's standoff files."""

from spacy_linclass.formats.format import Format

FORMATS: list[Format] = []
