"""The ways in that join the layers beneath: the labeler of a graph, and saved models."""
