"""Checkpoints, their migrations, and the Hub."""
