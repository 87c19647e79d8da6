"""Plots for the step inspector and the theory."""
