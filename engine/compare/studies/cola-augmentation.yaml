kind: nodes
about: With and without augmentation
variants:
  with augmentation: {}
  without augmentation: {query_edge_drop: 0, query_feature_drop: 0, edge_drop: 0, feature_drop: 0}
