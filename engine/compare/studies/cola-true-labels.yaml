kind: nodes
about: The true-label ratio over training
variants:
  as many supports as shots: {}
  1 support: {shots: 1}
