"""A model's mistakes, the labels that look wrong, and what to label next."""
