"""Graph types, the catalog, readers, features and exports."""
