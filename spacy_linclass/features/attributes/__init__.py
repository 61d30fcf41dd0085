"""What a template or an n-gram can read of a token: a file for each family."""
