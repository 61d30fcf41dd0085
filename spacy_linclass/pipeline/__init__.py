"""The spaCy side: components, their factories and the tokenizer."""
