"""An experiment's runs, side by side."""
