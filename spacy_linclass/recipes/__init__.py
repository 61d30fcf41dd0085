"""A user's whole jobs, from files or strings to a result: train, predict, explain and classify."""
