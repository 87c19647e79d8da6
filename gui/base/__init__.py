"""Threads, dialogs, preferences and the theme."""
