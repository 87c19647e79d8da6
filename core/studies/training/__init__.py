"""What is worked out from a network trained on a table."""
