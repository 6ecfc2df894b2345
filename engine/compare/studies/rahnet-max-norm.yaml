kind: graphs
about: The radius δ of the classifier's weights
variants:
  δ = 0.1: {max_norm: 0.1}
  δ = 0.2: {max_norm: 0.2}
  the recipe's own (0.3 in paper): {}
  δ = 0.4: {max_norm: 0.4}
  δ = 0.5: {max_norm: 0.5}
