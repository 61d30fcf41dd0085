"""The `Tagger` estimator, and a file for each method of finding spans."""
