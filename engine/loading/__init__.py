"""From whatever a user has to a graph or a collection."""
