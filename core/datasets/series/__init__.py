"""A table as a time series, whose past values are the inputs."""
