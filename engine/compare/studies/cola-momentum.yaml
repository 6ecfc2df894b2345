kind: nodes
about: The momentum encoder, from a copy of the trained one (0) to one that never moves (1)
variants:
  momentum 0: {momentum: 0}
  momentum 0.5: {momentum: 0.5}
  momentum 0.8: {momentum: 0.8}
  momentum 0.9, the recipe's own: {}
  momentum 1: {momentum: 1}
