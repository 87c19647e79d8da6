"""The instructor's editor of a lab."""
