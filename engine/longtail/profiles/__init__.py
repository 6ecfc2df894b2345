"""Profiles of whole graphs: fixed-length vectors, each with a kernel, that need no training."""
