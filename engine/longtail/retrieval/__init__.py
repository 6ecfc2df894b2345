"""Finding the training graphs that are most like a graph, by aligning their edges."""
