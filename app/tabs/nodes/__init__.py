"""The Label nodes tab."""
