"""A decision's lead over its runner-up, split among the features."""
