"""The lab being edited: its history, its files and its exports."""
