"""The `graphshot` command."""
