"""The tabs, and what those that show runs have in common."""
