"""The runs, repeated over seeds or folds and over sizes of network."""
