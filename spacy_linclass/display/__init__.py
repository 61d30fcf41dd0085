"""Explanations, scores and predictions as terminal tables and as HTML."""
