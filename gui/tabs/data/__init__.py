"""The Your data tab, and getting a table in."""
