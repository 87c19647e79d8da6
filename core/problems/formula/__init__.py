"""A typed formula: text to a graph, its derivatives, and the ranges that show it."""
