"""Explanations, scores, predictions and reviews, as text for a terminal and as HTML."""
