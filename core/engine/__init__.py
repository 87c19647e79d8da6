"""The one loop that runs a method on a problem, alone or in a batch; and where it ended."""
