"""One run repeated over a range of one or two of its settings."""
