"""Measurements of accuracy and speed. docs/results.md and docs/speed.md give their commands."""
