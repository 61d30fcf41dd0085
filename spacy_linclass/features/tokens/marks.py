"""Characters that belong to the one before. This file imports nothing compiled."""

JOINERS = "\u00ad\u200c\u200d"
"""The soft hyphen, and the zero-width marks that stand inside Persian and Indic words."""
