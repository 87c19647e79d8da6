"""Multilayer networks, on typed patterns or a table."""
