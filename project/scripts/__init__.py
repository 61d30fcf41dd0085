"""The workflow. Run a script from the project's folder, as `python -m scripts.convert`."""
