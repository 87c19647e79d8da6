"""The adaptive filter, on generated or recorded signals."""
