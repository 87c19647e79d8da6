"""The Single layer and Multilayer tabs, and the panels that open beside their map."""
