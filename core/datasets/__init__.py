"""From a user's table to a network's numbers: its source, roles, encoding and split."""
