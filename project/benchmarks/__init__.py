"""The peers and the timings."""
