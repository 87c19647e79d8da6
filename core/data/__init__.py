"""From a user's table to a network's numbers and back: sources, coding, splits and models."""
