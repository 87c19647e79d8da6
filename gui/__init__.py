"""The window. It edits a lab and shows results; the mathematics is all in `core`."""
