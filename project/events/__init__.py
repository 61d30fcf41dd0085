"""From an inbox to a calendar. `__main__.py` has the steps in order."""
