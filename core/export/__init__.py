"""Results as files: CSV tables, pictures, and folders of both."""
