"""The tagger's templates: parsed, compiled once, and turned into rows or scores."""
