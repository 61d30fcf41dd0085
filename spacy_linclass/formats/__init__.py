"""Files in, records out, and back. Start at `catalog.py` and `plan.py`."""
