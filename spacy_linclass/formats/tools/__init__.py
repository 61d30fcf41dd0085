"""A file for each annotation tool."""
