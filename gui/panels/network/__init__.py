"""The editor of a network whose patterns are in the lab."""
