"""Judging answers against a lab's key, and checking that key."""
