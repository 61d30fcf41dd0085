"""The categorizer's features: n-grams, their weighting, and the user's own."""
