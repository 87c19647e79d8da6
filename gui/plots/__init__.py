"""Widgets that show core's plots."""
