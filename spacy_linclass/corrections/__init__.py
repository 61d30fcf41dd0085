"""The decisions in a review's sheet, read and applied to the data."""
