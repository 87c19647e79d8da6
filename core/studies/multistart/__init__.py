"""Many starts of one method: where each ends, and what the distinct outcomes are."""
