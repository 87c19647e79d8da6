"""Editors for a problem and its runs, which the tabs share."""
