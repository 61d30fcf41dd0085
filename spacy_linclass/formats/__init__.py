"""Files in, Docs out, and back."""
