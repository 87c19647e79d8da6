"""Compiles, stores and links kernels. Adding a method or a problem needs none of it."""
