"""Training a model: epochs, tuning, holdout, calibration and compaction."""
