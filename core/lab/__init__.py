"""Everything the user has set up, as an immutable value, and its file."""
