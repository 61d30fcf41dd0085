"""The `Categorizer` estimator, for one label a document or several."""
