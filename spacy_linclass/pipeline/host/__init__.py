"""All that leans on spaCy's internals, or on a pipeline that someone else has built."""
