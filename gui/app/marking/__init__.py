"""The window in which an instructor marks a class."""
