"""A file for each format. A reader gives plain tables, and decides nothing about their columns."""
