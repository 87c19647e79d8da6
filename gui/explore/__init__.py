"""The panels that open on request beside the map."""
