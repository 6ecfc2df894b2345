kind: graphs
about: The weights of the retrieval loss and the contrastive loss
variants:
  the recipe's own (0.1 and 1.0 in paper): {}
  retrieval 0.05: {retrieval_weight: 0.05}
  retrieval 0.15: {retrieval_weight: 0.15}
  retrieval 0.2: {retrieval_weight: 0.2}
  contrast 0.6: {contrast_weight: 0.6}
  contrast 0.8: {contrast_weight: 0.8}
  contrast 1.2: {contrast_weight: 1.2}
