"""Controls that know nothing of tabs."""
