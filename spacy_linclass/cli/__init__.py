"""The `linclass` command: a file for each verb, each a thin layer over `recipes`."""
