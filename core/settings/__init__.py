"""Declared parameters, and the checked reading of TOML."""
