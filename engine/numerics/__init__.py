"""Sparse products, principal components, nearest neighbours, maps and metrics."""
