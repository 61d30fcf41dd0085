"""The ways to find spans with a linear model. Each says what its rows and outputs are."""
