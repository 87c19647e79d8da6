"""Plots of multi-starts, sweeps and training."""
