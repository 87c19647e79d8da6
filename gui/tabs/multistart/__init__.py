"""The Multi-start tab."""
