kind: nodes
about: The true-label ratio over training
variants:
  1 support: {shots: 1}
  5 supports: {shots: 5}
