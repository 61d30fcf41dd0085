"""The `linclass` command: a file for each verb, which parses options, makes a call and prints."""
