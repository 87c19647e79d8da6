"""Errors, files, processes, translation, notation and colours."""
