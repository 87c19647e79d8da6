"""The main window, and what starts and surrounds it."""
