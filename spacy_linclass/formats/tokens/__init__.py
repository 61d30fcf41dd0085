"""CoNLL and its kin: a token on each row."""
