"""A file for each learner, under its textbook name, and the one loop that they share."""
