"""Ways of running a problem many times."""
