"""Bringing in one's own data: the upload form, the import report, and the columns' roles."""
