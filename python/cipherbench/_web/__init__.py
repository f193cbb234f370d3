"""The lab in a browser. Its routes are private to its own pages."""
