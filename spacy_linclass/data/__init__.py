"""What the layers hand each other: records, spans, gold, answers and their reasons, and splits."""
