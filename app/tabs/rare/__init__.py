"""The Rare classes tab."""
